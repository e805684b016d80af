"""Measure how close recognised sentences start and end to their true times, and count words invented over music.

    python benchmarks/word_times.py VIDEOS [--recogniser NAME]

The sentences are cut from the sample videos, whose synthetic narration has exact subtitles. They are laid out with
new pauses. The music is what plays between and after the speech of the real videos in the folder VIDEOS.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from crosscut import Progress
from crosscut.domain.media import SAMPLE_RATE
from crosscut.domain.transcripts import Cue, Word
from crosscut.media.decoder import Decoder
from crosscut.speech import vad
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import between
from crosscut.speech.loudness import Samples
from crosscut.speech.recogniser import CPU_RECOGNISER, Recogniser
from crosscut.speech.transcripts.reading import read_transcript

SAMPLES = Path(__file__).parent.parent / "sample_data" / "videos"
TOLERANCE = 0.3
SENTENCES = 25  # in each condition
PAUSES = (0.25, 0.4, 0.6, 0.9, 1.5, 2.5, 4.0, 8.0)
# In decibels against the speech: the music in the pauses, the music under the speech, and every second sentence.
CONDITIONS = {
    "silence in the pauses": (-200, -200, 0),
    "music in the pauses": (0, -18, 0),
    "music throughout": (-8, -8, 0),
    "a quiet second speaker": (-60, -60, -30),
}


def decoded(decoder: Decoder, path: Path, scratch: Path) -> Audio:
    decoder.audio(path, 1, scratch / "decoded")
    return Audio(scratch / "decoded")


def at_level(samples: Samples) -> Samples:
    return samples * 0.05 / samples.std()


def spoken_sentences(decoder: Decoder, scratch: Path) -> Iterator[tuple[str, Samples]]:
    for subtitles in sorted(SAMPLES.glob("*.srt")):
        video = next(path for path in SAMPLES.glob(f"{subtitles.stem}.*") if path != subtitles)
        audio = decoded(decoder, video, scratch)
        yield from ((cue.text, at_level(audio.read(cue.start, cue.end))) for cue in read_transcript(subtitles).cues)


def music_of(decoder: Decoder, videos: Path, scratch: Path) -> Samples:
    stretches = []
    for path in sorted(videos.glob("*.mp4")):
        audio = decoded(decoder, path, scratch)
        for start, end in between(vad.detect_speech(audio, lambda _: None), 0, audio.seconds):
            if end - start > 4 and (samples := audio.read(start + 0.5, end - 0.5)).std() > 0.005:
                stretches.append(at_level(samples))
    return np.concatenate(stretches)


def laid_out(
    sentences: list[tuple[str, Samples]], music: Samples, decibels: tuple[int, ...], rng: random.Random
) -> tuple[Samples, list[Cue]]:
    """Return the sentences with pauses and music around them, and their true times."""
    in_pauses, under_speech, second_speaker = (10 ** (level / 20) for level in decibels)
    parts, gains, truth, position = [], [], [], 0
    for number, (text, samples) in enumerate(sentences):
        pause = round(rng.choice(PAUSES) * SAMPLE_RATE)
        parts += [np.zeros(pause), samples * (second_speaker if number % 2 else 1)]
        # As in a film, the music swells only in a long pause, and has faded again when the speech starts.
        swell = np.clip(np.minimum(np.arange(pause), np.arange(pause)[::-1]) / SAMPLE_RATE - 0.2, 0, 1)
        gains += [under_speech + swell * (in_pauses - under_speech), np.full(len(samples), under_speech)]
        truth.append(Cue((position + pause) / SAMPLE_RATE, (position + pause + len(samples)) / SAMPLE_RATE, text))
        position += pause + len(samples)
    tail = 5 * SAMPLE_RATE
    speech, gain = np.pad(np.concatenate(parts), (0, tail)), np.pad(np.concatenate(gains), (0, tail), "edge")
    return speech + gain * np.resize(music, len(speech)), truth


def recognised(recogniser: Recogniser, samples: Samples, scratch: Path) -> list[Word]:
    audio = Audio(scratch / "audio")
    (samples.clip(-1, 1) * 32767).astype("<i2").tofile(audio.path)
    speech = vad.combined(vad.detect_speech(audio, lambda _: None), vad.detect_quiet_speech(audio))
    masked = vad.detect_masked_speech(audio, speech)
    cues = recogniser.recognise(audio, speech, "en", lambda _: None, masked, follow=True)
    return [word for cue in cues for word in cue.words]


def bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def errors(truth: list[Cue], words: list[Word]) -> Iterator[float]:
    """Yield the error of each sentence's start and end. It is infinite where that word was not recognised at all."""
    said = [bare(token) for cue in truth for token in cue.text.split()]
    counterparts: dict[int, tuple[Word, Word]] = {}
    matcher = SequenceMatcher(None, said, [bare(word.text) for word in words], autojunk=False)
    for _, first, last, first_heard, last_heard in matcher.get_opcodes():
        # A misheard stretch may have another number of words, which are then shared out evenly.
        heard = words[first_heard:last_heard]
        for position in range(first, last) if heard else ():
            share = len(heard) / (last - first)
            ends = int((position - first) * share), max(0, int(np.ceil((position - first + 1) * share - 1e-9)) - 1)
            counterparts[position] = heard[ends[0]], heard[ends[1]]
    position = 0
    for cue in truth:
        yield counterparts[position][0].start - cue.start if position in counterparts else np.inf
        position += len(cue.text.split())
        yield counterparts[position - 1][1].end - cue.end if position - 1 in counterparts else np.inf


def report(name: str, found: list[float]) -> None:
    sizes = np.abs(found)
    share, median = np.mean(sizes <= TOLERANCE), np.median(sizes)
    print(f"{name:24} {share:6.1%} of {len(sizes)} within {TOLERANCE} s, median {median:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("videos", type=Path)
    parser.add_argument("--recogniser", default=CPU_RECOGNISER)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    recogniser, rng = Recogniser(options.recogniser, lambda: "cpu", Progress()), random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder, Decoder() as decoder:
        scratch = Path(folder)
        sentences, music = list(spoken_sentences(decoder, scratch)), music_of(decoder, options.videos, scratch)
        everything: list[float] = []
        for name, decibels in CONDITIONS.items():
            samples, truth = laid_out(rng.sample(sentences, SENTENCES), music, decibels, rng)
            report(name, found := list(errors(truth, recognised(recogniser, samples, scratch))))
            everything += found
        report("all", everything)
        print(f"{len(recognised(recogniser, music, scratch))} words in {len(music) / SAMPLE_RATE:.0f} s of music alone")


if __name__ == "__main__":
    main()
