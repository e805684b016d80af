import { sourceClock } from "./clock.js";

// A cursor that only passes over a span should not start a transcode.
const SETTLE_MS = 150;
const RETRY_MS = 2000;
// Longer than the server holds a poll: a dead tunnel may never close the connection.
const SILENCE_MS = 30000;

const allow = document.querySelector("#allow");
const gone = document.querySelector("#gone");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

class Pane {
  constructor(role, onReady) {
    this.root = document.getElementById(role);
    this.video = this.root.querySelector("video");
    this.vacant = `No ${role} is chosen in the explorer.`;
    this.onReady = onReady;
    this.id = null;
    this.loading = new AbortController();
    this.video.addEventListener("loadedmetadata", () => this.write("note", this.video.videoWidth ? "" : "Sound only"));
    this.video.addEventListener("loadedmetadata", () => this.seek(this.segment.jumpIn));
    this.video.addEventListener("timeupdate", () => this.followPlayhead());
    this.video.addEventListener("play", () => this.followEachFrame());
    this.video.addEventListener("error", () => this.fail("The browser could not play this clip."));
  }

  write(part, text) {
    this.root.querySelector(`.${part}`).textContent = text;
  }

  show(segment) {
    const jumpInMoved = segment?.jumpIn !== this.segment?.jumpIn;
    this.segment = segment;
    for (const part of ["name", "times", "words"]) this.write(part, segment?.[part] ?? "");
    this.writeTimedWords(segment?.timed ?? [], segment?.corrected ?? []);
    if (segment && segment.id === this.id) {
      if (jumpInMoved) this.seek(segment.jumpIn);
      return this.followPlayhead();
    }
    this.id = segment?.id;
    this.loading.abort();
    this.loading = new AbortController();
    this.video.removeAttribute("src");
    this.video.load();
    this.followPlayhead();
    this.write("note", segment ? "Preparing the clip…" : this.vacant);
    if (segment) this.load(`clip/${segment.id}`, this.loading.signal);
  }

  writeTimedWords(timed, corrected) {
    this.words = timed.map(([start, end, text], number) => {
      const element = document.createElement("span");
      element.textContent = text.trimStart();
      if (corrected.includes(number)) element.title = "corrected";
      element.addEventListener("click", () => this.seek(start));
      return { start, end, element, space: text.startsWith(" ") ? " " : "" };
    });
    const parts = this.words.flatMap(({ element, space }) => [space, element]);
    if (timed.length) this.root.querySelector(".words").replaceChildren(...parts);
  }

  // A clip's own time 0 is the span's start. Every other time here is the source's.
  seek(time) {
    if (this.video.readyState) this.video.currentTime = Math.max(time - this.segment.start, 0);
  }

  followPlayhead() {
    if (!this.segment) return this.write("clock", "");
    const time = this.video.readyState ? this.segment.start + this.video.currentTime : this.segment.jumpIn;
    this.write("clock", sourceClock(time, this.segment.timecode));
    // The browser rounds the time that it was told to seek to.
    const heard = time + 0.001;
    for (const { start, end, element } of this.words) {
      element.classList.toggle("later", heard < start);
      element.classList.toggle("now", start <= heard && heard < end);
    }
  }

  // "timeupdate" comes only four times a second, which would miss short words.
  followEachFrame() {
    cancelAnimationFrame(this.nextFrame);
    this.followPlayhead();
    if (!this.video.paused) this.nextFrame = requestAnimationFrame(() => this.followEachFrame());
  }

  async load(address, signal) {
    await sleep(SETTLE_MS);
    try {
      // A video element would not tell why there is no clip.
      const reply = await fetch(address, { signal, headers: { Range: "bytes=0-0" } });
      const text = await reply.text();
      if (signal.aborted) return;
      if (!reply.ok) return this.fail(text);
      this.video.src = address;
      this.onReady?.();
    } catch {
      if (!signal.aborted) this.fail("The clip did not arrive.");
    }
  }

  // With no id, the next word from the explorer tries again.
  fail(reason) {
    this.id = null;
    this.write("note", reason);
  }
}

const target = new Pane("target", playTarget);
const anchor = new Pane("anchor");

function playTarget() {
  target.video.play().catch((error) => {
    if (error.name === "NotAllowedError") allow.hidden = false;
  });
}

allow.addEventListener("click", playTarget);
for (const event of ["play", "emptied"]) target.video.addEventListener(event, () => (allow.hidden = true));
target.video.addEventListener("play", () => anchor.video.pause());
anchor.video.addEventListener("play", () => target.video.pause());

async function follow() {
  let version = "none";
  for (;;) {
    try {
      const reply = await fetch(`view/${version}`, { signal: AbortSignal.timeout(SILENCE_MS) });
      if (!reply.ok) throw new Error(reply.statusText);
      const view = await reply.json();
      gone.hidden = true;
      if (view.version === version) continue;
      version = view.version;
      target.show(view.target);
      anchor.show(view.anchor);
    } catch {
      gone.hidden = false;
      version = "none";
      await sleep(RETRY_MS);
    }
  }
}

follow();
