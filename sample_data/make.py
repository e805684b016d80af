"""Make the sample videos from their scripts, Piper voices, and public-domain clip art or photographs."""

import argparse
import random
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image
from piper import PiperVoice, SynthesisConfig

HERE = Path(__file__).parent
WIDTH, HEIGHT = 480, 270
PHOTOGRAPH_SIZE = (640, 360)
MARGIN = 20
FPS = 5
SAMPLE_RATE = 22_050  # that of Piper's medium voices
PAUSE_SECONDS = (0.45, 0.8)
SILENT_SCENE_SECONDS = 8
# Every topic draws from this one palette, so a background says nothing about the topic.
PALETTE = ("#f3e6c8", "#bcd9ee", "#c9e4c5", "#eec9cf", "#d3c9ec", "#cfd4d6")
# Without noise, Piper speaks a sentence the same way on every run.
SYNTHESIS = SynthesisConfig(length_scale=1.1, noise_scale=0.0, noise_w_scale=0.0, volume=0.8)

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Scene:
    picture: str | None
    sentences: list[str]
    box: tuple[int, int, int, int] | None  # only a photograph has one


@dataclass(frozen=True)
class Clip:
    file: str
    voice: str | None
    subtitles: str | None
    scenes: list[Scene]


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Timeline:
    samples: Samples | None
    cues: list[Cue]
    scene_ends: list[float]


def read_clips(path: Path) -> list[Clip]:
    return [
        Clip(
            clip["file"],
            clip.get("voice"),
            clip.get("subtitles"),
            [Scene(scene.get("picture"), scene.get("say", []), scene.get("box")) for scene in clip["scene"]],
        )
        for clip in tomllib.loads(path.read_text(encoding="utf-8"))["clip"]
    ]


@cache
def load_voice(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(
        hf_hub_download("rhasspy/piper-voices", model),
        hf_hub_download("rhasspy/piper-voices", f"{model}.json"),
    )


def speak(voice: str, sentence: str) -> Samples:
    """Speak a sentence, trimmed of the silence around it so that its cue fits the sound."""
    chunks = load_voice(voice).synthesize(sentence, SYNTHESIS)
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks]).astype(np.float32)
    audible = np.flatnonzero(np.abs(samples) > 0.005)
    return samples[audible[0] : audible[-1] + 1]


def narrate(clip: Clip, rng: random.Random) -> Timeline:
    """Lay the sentences end to end; a scene ends in the middle of the pause after its last one."""
    if clip.voice is None:
        return Timeline(None, [], [SILENT_SCENE_SECONDS * (n + 1) for n in range(len(clip.scenes))])
    parts = [np.zeros(SAMPLE_RATE // 2, np.float32)]
    position = len(parts[0])
    cues: list[Cue] = []
    scene_ends: list[float] = []
    for scene in clip.scenes:
        for sentence in scene.sentences:
            speech = speak(clip.voice, sentence)
            pause = np.zeros(round(rng.uniform(*PAUSE_SECONDS) * SAMPLE_RATE), np.float32)
            cues.append(Cue(position / SAMPLE_RATE, (position + len(speech)) / SAMPLE_RATE, sentence))
            parts += [speech, pause]
            position += len(speech) + len(pause)
        scene_ends.append((cues[-1].end + position / SAMPLE_RATE) / 2)
    scene_ends[-1] = position / SAMPLE_RATE
    return Timeline(np.concatenate(parts), cues, scene_ends)


def draw(picture: Path, background: str) -> Image.Image:
    """Centre a picture on a plain background, as large as the margin allows."""
    with Image.open(picture) as source:
        art = source.convert("RGBA")
    art = art.crop(art.getchannel("A").getbbox())
    scale = min((WIDTH - 2 * MARGIN) / art.width, (HEIGHT - 2 * MARGIN) / art.height)
    art = art.resize((round(art.width * scale), round(art.height * scale)), Image.Resampling.LANCZOS)
    still = Image.new("RGB", (WIDTH, HEIGHT), background)
    still.paste(art, ((WIDTH - art.width) // 2, (HEIGHT - art.height) // 2), art)
    return still


def crop(photograph: Path, box: tuple[int, int, int, int]) -> Image.Image:
    with Image.open(photograph) as source:
        return source.convert("RGB").resize(PHOTOGRAPH_SIZE, Image.Resampling.LANCZOS, tuple(box))


def encode(path: Path, stills: list[Image.Image], timeline: Timeline) -> None:
    """Write H.264 if there are stills and AAC if there is sound."""
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
        container.metadata["comment"] = "Synthetic sample data for Crosscut"
        packets: list[av.Packet] = []
        if stills:
            options = {"crf": "26", "tune": "stillimage", "g": str(10 * FPS)}
            video = container.add_stream("libx264", rate=FPS, options=options)
            video.width, video.height, video.pix_fmt = *stills[0].size, "yuv420p"
            first = 0
            for still, end in zip(stills, timeline.scene_ends, strict=True):
                last = round(end * FPS)
                for index in range(first, last):
                    frame = av.VideoFrame.from_image(still)
                    frame.pts = index
                    packets += video.encode(frame)
                first = last
            packets += video.encode(None)
        if timeline.samples is not None:
            audio = container.add_stream("aac", rate=SAMPLE_RATE, layout="mono")
            audio.bit_rate = 32_000
            sound = av.AudioFrame.from_ndarray(timeline.samples[np.newaxis], format="fltp", layout="mono")
            sound.sample_rate, sound.pts = SAMPLE_RATE, 0
            packets += audio.encode(sound) + audio.encode(None)
        # Muxing in time order interleaves the two streams.
        container.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * (packet.time_base or 0)))


def timestamp(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"


def write_subtitles(path: Path, cues: list[Cue]) -> None:
    blocks, mark = (["WEBVTT\n"], ".") if path.suffix == ".vtt" else ([], ",")
    for number, cue in enumerate(cues, 1):
        blocks.append(f"{number}\n{timestamp(cue.start, mark)} --> {timestamp(cue.end, mark)}\n{cue.text}\n")
    path.write_text("\n".join(blocks), encoding="utf-8")


def make(clip: Clip, pictures: Path, out: Path) -> None:
    rng = random.Random(clip.file)
    shown = [scene for scene in clip.scenes if scene.picture]
    stills = [
        crop(pictures / scene.picture, scene.box) if scene.box else draw(pictures / scene.picture, background)
        for scene, background in zip(shown, rng.sample(PALETTE, len(shown)), strict=True)
    ]
    timeline = narrate(clip, rng)
    path = out / clip.file
    encode(path, stills, timeline)
    if clip.subtitles:
        write_subtitles(path.with_suffix(f".{clip.subtitles}"), timeline.cues)
    print(f"{clip.file:24} {timeline.scene_ends[-1]:5.1f} s {path.stat().st_size / 1000:5.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="the folder of Debian's openclipart-png, or skimage/data")
    parser.add_argument("--photographs", action="store_true", help="make photographs/ instead of videos/")
    parser.add_argument("--out", type=Path, help="another folder to write the files to")
    args = parser.parse_args()
    script, folder = ("photographs.toml", "photographs") if args.photographs else ("scripts.toml", "videos")
    clips, out = read_clips(HERE / script), args.out or HERE / folder
    for clip in clips:
        for scene in clip.scenes:
            if scene.picture and not (args.pictures / scene.picture).is_file():
                parser.error(f"{args.pictures} has no {scene.picture}; README.md says which package has it")
    out.mkdir(parents=True, exist_ok=True)
    for clip in clips:
        make(clip, args.pictures, out)


if __name__ == "__main__":
    main()
