"""How many segments start or end inside a sentence, by each rule for cutting.

    python benchmarks/segments.py COLLECTION [--show]

The count does not use the cutter's own test for a sentence's end. An edge is inside a sentence unless the text before
it ends in a full stop, a question mark or an exclamation mark, and the text after it does not start with a small
letter. Only the first word and the last of a video are taken on trust. `--show` prints the words around every edge.
"""

import argparse
import re
import statistics
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosscut import Collection
from crosscut.domain.settings import Cutting
from crosscut.domain.transcripts import Word
from crosscut.store.videos.opening import open_video
from crosscut.text.cutting import cut

Spoken = tuple[float, Sequence[Word]]  # a video's duration and its words


def is_inside_sentence(words: Sequence[Word], position: int) -> bool:
    """Whether an edge just before the word at `position` splits a sentence."""
    if position in (0, len(words)):
        return False
    has_stop = re.search(r"(?<!\.)[.?!][\"'”)]*$", words[position - 1].text)
    return not has_stop or words[position].text.strip()[:1].islower()


def around(words: Sequence[Word], position: int) -> str:
    sides = words[max(position - 5, 0) : position], words[position : position + 5]
    return " |".join("".join(word.text for word in side) for side in sides)


def segments_with_speech(video: Spoken, cutting: Cutting) -> Iterator[tuple[float, int, int]]:
    """Yields each one's length, the position of its first word, and the position after its last."""
    duration, words = video
    middles = sorted((word.start + word.end) / 2 for word in words)
    for start, end in cut(duration, words, (), cutting):
        first, last = bisect_left(middles, start), bisect_left(middles, end)
        if first < last:
            yield end - start, first, last


def report(videos: Sequence[Spoken], show: bool) -> None:
    print("| cut at | segments with speech | start or end inside a sentence | median length |\n|---|---|---|---|")
    for cutting in (Cutting(cut_at="pause"), Cutting(cut_at="sentence")):
        lengths, broken = [], 0
        for video in videos:
            words = sorted(video[1], key=lambda word: word.start + word.end)
            for length, first, last in segments_with_speech(video, cutting):
                is_broken = is_inside_sentence(words, first) or is_inside_sentence(words, last)
                lengths.append(length)
                broken += is_broken
                if show:
                    print("INSIDE" if is_broken else "whole ", around(words, first), "[...]", around(words, last))
        share, median = broken / len(lengths), statistics.median(lengths)
        print(f"| {cutting.cut_at} | {len(lengths):,} | {broken:,} ({share:.0%}) | {median:.0f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    with Collection(arguments.collection) as collection:
        model = collection.models.get()
        entries = [model.entry(name) for name in model.names]
        videos = [(entry.duration, open_video(collection.folder, entry).words) for entry in entries]
    report(videos, arguments.show)


if __name__ == "__main__":
    main()
