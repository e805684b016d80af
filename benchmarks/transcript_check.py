"""Measures how well the check tells right transcripts from shifted, stretched and foreign ones, and what it costs.

    python benchmarks/transcript_check.py VIDEOS --cache FOLDER

VIDEOS is a folder of clips with real speech. Clips whose names are the same up to the first `_` are taken to be on one
subject. Each clip is recognised in full, and its words are made into subtitles: a tenth of the words are dropped or
changed, only the cues have times, and those are a little off. The check does its own recognition of its samples.
The clips are also joined into one file of ten minutes. FOLDER keeps what is recognised, for the next run.
"""

import argparse
import json
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TypeVar

from crosscut import Progress
from crosscut.base import serial
from crosscut.domain.analysis import Written
from crosscut.domain.intervals import Interval
from crosscut.domain.media import SAMPLE_RATE
from crosscut.domain.transcript_choice import Retiming
from crosscut.domain.transcripts import Cue, Word
from crosscut.media.decoder import Decoder
from crosscut.speech.audio import Audio
from crosscut.speech.checking.checker import Checker
from crosscut.speech.checking.retiming import clock_origin
from crosscut.speech.checking.samples import Sample, first_stretches, samples_of
from crosscut.speech.checking.verdict import Verdict
from crosscut.speech.recogniser import CPU_RECOGNISER, Recogniser
from crosscut.speech.vad import detect_speech

T = TypeVar("T")
LONG_SECONDS = 600
MOVED_KINDS = ("shifted", "counted from 10:00:00", "stretched", "stretched and shifted")
SINGLE_CUE_LAGS = (-2.5, 0, 1.5, 2.5, 4)
SET_ASIDE = ("other programme", "other cut", "notes")


@dataclass(frozen=True)
class Clip:
    name: str
    audio: Audio
    speech: list[Interval]
    words: list[Word]


@dataclass(frozen=True)
class Pair:
    """`true_starts` has the time at which each cue's first word is said."""

    kind: str
    clip: Clip
    cues: list[Cue]
    true_starts: list[float]


class Bench:
    def __init__(self, recogniser: Recogniser, cache: Path) -> None:
        self.recogniser, self.cache = recogniser, cache

    def cached(self, name: str, kind: type[T], compute: Callable[[], T]) -> T:
        path = self.cache / f"{name}.json"
        if not path.exists():
            path.write_bytes(serial.dump(compute()))
        return serial.load(kind, path.read_bytes())

    def clip(self, video: Path, decoder: Decoder) -> Clip:
        audio = Audio(self.cache / f"{video.stem}.pcm")
        if not audio.path.exists():
            decoder.audio(video, 1, audio.path, lambda _: None)
        speech = self.cached(f"{video.stem}.speech", list[Interval], lambda: detect_speech(audio, lambda _: None))
        words = self.cached(f"{video.stem}.words", list[Word], lambda: self.recognise(audio, speech))
        return Clip(video.stem, audio, speech, words)

    def joined(self, clips: Sequence[Clip]) -> Clip:
        sound, speech, words = b"", [], []
        for clip in clips:
            at = len(sound) / 2 / SAMPLE_RATE
            sound += clip.audio.path.read_bytes()
            speech += [(start + at, end + at) for start, end in clip.speech if end + at < LONG_SECONDS]
            words += [Word(w.start + at, w.end + at, w.text) for w in clip.words if w.end + at < LONG_SECONDS]
        (path := self.cache / "joined.pcm").write_bytes(sound[: 2 * SAMPLE_RATE * LONG_SECONDS])
        return Clip("joined", Audio(path), speech, words)

    def recognise(self, audio: Audio, speech: Sequence[Interval]) -> list[Word]:
        return [word for cue in self.recogniser.recognise(audio, speech, "en", lambda _: None) for word in cue.words]

    def check(self, pair: Pair, use_cache: bool = True) -> Verdict:
        clip = pair.clip

        def hear(stretches: Sequence[Interval]) -> list[Sample]:
            def recognise() -> list[Sample]:
                return samples_of(stretches, self.recogniser.sample(clip.audio, stretches, "en"))

            name = f"{clip.name}.{serial.key(self.recogniser.name, stretches)}"
            return self.cached(name, list[Sample], recognise) if use_cache else recognise()

        checker = Checker(clip.speech, {"en": 1.0}, hear(first_stretches(clip.speech)), hear)
        start = clock_origin(pair.cues, clip.audio.seconds, None)
        return checker.check(Written("transcript", "en", tuple(pair.cues)), start)


def subtitles(clip: Clip, chance: random.Random, changed: float, longest: int = 12) -> Pair:
    """Cut the words into cues at pauses and sentence ends. The share `changed` of them are dropped or replaced."""
    groups: list[list[Word]] = []
    for word in clip.words:
        last = groups[-1][-1] if groups else None
        ends_sentence = last and last.text[-1] in ".?!" and len(groups[-1]) > longest / 3
        if not last or ends_sentence or len(groups[-1]) >= longest or word.start - last.end > longest / 12:
            groups.append([])
        groups[-1].append(word)
    starts = [max(group[0].start + chance.uniform(-0.4, 0.15), 0) for group in groups]
    cues = []
    for group, start, following in zip(groups, starts, [*starts[1:], clip.audio.seconds], strict=True):
        texts = [
            word.text if chance.random() > changed else chance.choice(["", chance.choice(clip.words).text])
            for word in group
        ]
        end = min(group[-1].end + chance.uniform(0, 1), following)
        cues.append(Cue(start, max(end, start + 0.1), "".join(texts).strip()))
    return Pair("right", clip, cues, [group[0].start for group in groups])


def pairs_of(clip: Clip, others: Sequence[Clip], chance: random.Random) -> Iterator[Pair]:
    def altered(kind: str, alter: Callable[[float], float], changed: float = 0.1) -> Pair:
        pair = subtitles(clip, chance, changed)
        kept = [(cue, true) for cue, true in zip(pair.cues, pair.true_starts, strict=True) if alter(cue.start) >= 0]
        cues = [Cue(alter(cue.start), alter(cue.end), cue.text) for cue, _ in kept]
        return Pair(kind, clip, cues, [true for _, true in kept])

    def foreign(kind: str, is_related: bool) -> Pair:
        subject = clip.name.partition("_")[0]
        other = chance.choice([one for one in others if (one.name.partition("_")[0] == subject) == is_related])
        return replace(subtitles(other, chance, 0.1), kind=kind, clip=clip)

    yield subtitles(clip, chance, 0.1)
    yield replace(subtitles(clip, chance, 0.1, longest=60), kind="right, in paragraphs")
    yield replace(subtitles(clip, chance, 0.3), kind="right, condensed")
    lags = [chance.uniform(3, 8) for _ in range(int(clip.audio.seconds) // 15 + 3)]

    def lagged(at: float) -> float:
        step, part = divmod(at / 15, 1)
        return at + lags[int(step)] * (1 - part) + lags[int(step) + 1] * part

    yield altered("live", lagged, changed=0.35)
    yield altered("live, half reworded", lagged, changed=0.5)
    shift = chance.choice([-1, 1]) * chance.choice([1.5, 2, 3, 5, 12, 20])
    yield altered("shifted", lambda at: at + shift)
    yield altered("counted from 10:00:00", lambda at: at + 36_000 + abs(shift))
    rate = chance.choice([25 / 23.976, 23.976 / 25, 25 / 24, 24 / 25])
    yield altered("stretched", lambda at: at * rate)
    yield altered("stretched and shifted", lambda at: at * rate + abs(shift))
    if others:
        yield foreign("foreign", is_related=False)
        yield foreign("foreign, on the same subject", is_related=True)
    yield altered("live, word for word", lagged)
    cut_at, step = clip.audio.seconds * chance.uniform(0.3, 0.7), chance.uniform(2, 5)
    yield altered("of another cut", lambda at: at + step if at > cut_at else at)


def error_of(pair: Pair, move: Callable[[float], float]) -> float:
    """The mean seconds between a cue's start and its first word."""
    return statistics.mean(abs(move(cue.start) - true) for cue, true in zip(pair.cues, pair.true_starts, strict=True))


def outcome_of(verdict: Verdict) -> str:
    if verdict.finding != "agrees":
        return "set aside" if verdict.finding in SET_ASIDE else "unchecked"
    return "moved" if verdict.retiming.offset or verdict.retiming.rate != 1 else "kept"


def report(results: Sequence[tuple[Pair, Verdict]]) -> None:
    by_kind = defaultdict(list)
    for pair, verdict in results:
        by_kind[pair.kind].append((pair, verdict))
    outcomes = ("kept", "moved", "set aside", "unchecked")
    print(f"| transcript | pairs | {' | '.join(outcomes)} | error left: median | worst |\n{'|---' * 8}|")
    for kind, rows in by_kind.items():
        counts = [sum(outcome_of(verdict) == outcome for _, verdict in rows) for outcome in outcomes]
        errors = [error_of(pair, verdict.retiming) for pair, verdict in rows]
        is_movable = kind in MOVED_KINDS or kind.startswith(("right", "live"))
        left = f"{statistics.median(errors):.2f} s | {max(errors):.2f} s " if is_movable else "| "
        print(f"| {kind} | {len(rows)} | {' | '.join(map(str, counts))} | {left}|")
    wrong = [(pair, verdict) for pair, verdict in results if not pair.kind.startswith(("right", "live"))]
    caught = sum(
        outcome_of(verdict) == ("moved" if pair.kind in MOVED_KINDS else "set aside") for pair, verdict in wrong
    )
    print(f"\ncaught: {caught} of {len(wrong)} ({caught / len(wrong):.0%})")


def report_single_cues(clips: Sequence[Clip], seed: int) -> None:
    """Each of a clip's first cues is a transcript by itself. The samples are cut from the words of the full run."""
    counts: dict[float, Counter[str]] = defaultdict(Counter)
    for clip in clips:

        def hear(stretches: Sequence[Interval], words: Sequence[Word] = clip.words) -> list[Sample]:
            heard = [word for word in words if any(a <= (word.start + word.end) / 2 < b for a, b in stretches)]
            return samples_of(stretches, [(Cue(0, 0, "", tuple(heard)), 0.9)])

        cues = [cue for cue in subtitles(clip, random.Random(seed), 0.1).cues[1:9] if cue.text]
        for cue, late in product(cues, SINGLE_CUE_LAGS):
            if cue.start + late >= 0:
                written = Written("transcript", "en", (Cue(cue.start + late, cue.end + late, cue.text),))
                checker = Checker(clip.speech, {"en": 1.0}, hear(first_stretches(clip.speech)), hear)
                offset = checker.check(written, Retiming()).retiming.offset
                is_right = abs(offset + late) < 0.8 if late else not offset
                counts[late]["right" if is_right else "moved wrongly" if offset else "not moved"] += 1
    outcomes = ("right", "not moved", "moved wrongly")
    print(f"\n| one cue, late by | trials | {' | '.join(outcomes)} |\n{'|---' * 5}|")
    for late, own in sorted(counts.items()):
        print(f"| {late:g} s | {own.total()} | {' | '.join(str(own[outcome]) for outcome in outcomes)} |")


def report_cost(bench: Bench, long: Clip, other: Clip) -> None:
    def cpu_seconds(work: Callable[[], object]) -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    bench.recognise(other.audio, other.speech[:1])  # This loads the model.
    whole = cpu_seconds(lambda: bench.recognise(long.audio, long.speech))
    print(f"\nrecognising {long.audio.seconds:.0f} s: {whole:.1f} s of CPU")
    pairs = {pair.kind: pair for pair in pairs_of(long, (), random.Random(1))}
    for kind in ("right", "shifted"):
        seconds = cpu_seconds(lambda: bench.check(pairs[kind], use_cache=False))  # noqa: B023 (called at once)
        print(f"checking a {kind} transcript: {seconds:.1f} s, {seconds / whole:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("videos", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--recogniser", default=CPU_RECOGNISER)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-cost", action="store_true", help="Leave out the cost, for which nothing is cached.")
    parser.add_argument("--each", action="store_true", help="Print each pair's result.")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    bench = Bench(Recogniser(options.recogniser, lambda: "cpu", Progress()), options.cache)
    with Decoder() as decoder:
        clips = [bench.clip(video, decoder) for video in sorted(options.videos.glob("*.mp4"))]
    long, results = bench.joined(clips), []
    for clip in [*clips, long]:
        others = [] if clip is long else [other for other in clips if other is not clip]
        for pair in pairs_of(clip, others, random.Random(f"{options.seed} {clip.name}")):
            results.append((pair, verdict := bench.check(pair)))
            if options.each:
                facts = [clip.name, pair.kind, outcome_of(verdict), verdict.finding, str(verdict.retiming)]
                print(json.dumps([*facts, verdict.agreement, error_of(pair, verdict.retiming)]), flush=True)
    report(results)
    report_single_cues(clips, options.seed)
    if not options.no_cost:
        report_cost(bench, long, clips[0])


if __name__ == "__main__":
    main()
