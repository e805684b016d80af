"""Counts how often a list of names mends a misheard name, and how often it puts a name where none was said.

    python benchmarks/names.py VIDEO... --name ANDI --heard Andy

Each video is recognised with no list, with the name alone, and with the name among decoys. The decoys are names that
nobody says in these videos, but that sound like words which they do say.
"""

import argparse
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from crosscut import Progress
from crosscut.media.decoder import Decoder
from crosscut.speech import vad
from crosscut.speech.audio import Audio
from crosscut.speech.recogniser import CPU_RECOGNISER, Recogniser

DECOYS = "Paige,Fraym,Tytell,Lynx,Tabb,Button,Modul,Wellcome,Tess,Kansel,Anderson,Sandy,Klimat,Karbon,Erth,Warmin"


def words_of(recogniser: Recogniser, audio: Audio, names: list[str]) -> list[str]:
    speech = vad.combined(vad.detect_speech(audio, lambda _: None), vad.detect_quiet_speech(audio))
    masked = vad.detect_masked_speech(audio, speech)
    cues = recogniser.recognise(audio, speech, "en", lambda _: None, masked, names=names)
    return [word.text.strip(" .,?!") for cue in cues for word in cue.words]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--name", required=True, help="a name that is said")
    parser.add_argument("--heard", required=True, help="what the recogniser writes for it")
    parser.add_argument("--decoys", default=DECOYS, help="separated by commas")
    parser.add_argument("--recogniser", default=CPU_RECOGNISER)
    options = parser.parse_args()
    recogniser = Recogniser(options.recogniser, lambda: "cpu", Progress())
    lists = {"no list": [], "the name": [options.name], "with decoys": [options.name, *options.decoys.split(",")]}
    counts, others = {condition: Counter() for condition in lists}, {condition: [] for condition in lists}
    with tempfile.TemporaryDirectory() as scratch, Decoder() as decoder:
        for video in options.videos:
            audio = Audio(Path(scratch, video.stem))
            decoder.audio(video, 1, audio.path, lambda _: None)
            for condition, names in lists.items():
                words = words_of(recogniser, audio, names)
                counts[condition].update(words)
                if not names:
                    plain = words
                for kind, start, end, first, last in SequenceMatcher(None, plain, words, False).get_opcodes():
                    change = " ".join(plain[start:end]), " ".join(words[first:last])
                    if kind != "equal" and change != (options.heard, options.name):
                        others[condition].append(" → ".join(change))
    print(f"| list | {options.name} | {options.heard} | other changes |\n|---|---|---|---|")
    for condition, count in counts.items():
        changes = f"{len(others[condition])} {others[condition] or ''}".strip()
        print(f"| {condition} | {count[options.name]} | {count[options.heard]} | {changes} |")


if __name__ == "__main__":
    main()
