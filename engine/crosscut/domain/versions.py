"""The version of each algorithm whose results are stored, and the record of what made a result."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

# Raise a stage's version when it would give another result for the same input. Collections keep their results until
# `crosscut ingest --update`. Version 1 adds nothing to a key, so it names what format 1 stored.
VERSIONS = {
    "probe": 2,
    "keyframes": 2,
    "fingerprints": 1,
    "voice": 2,
    "written": 1,
    "subtitles": 2,
    "language": 1,
    "samples": 1,
    "checked": 1,
    "recognised": 2,
    "words": 2,
    "screen": 1,  # the text on screen
    "speech": 1,  # the vectors of sentences
    "shared": 1,  # the vectors of sentences in the pictures' space
    "visual": 1,  # the vectors of keyframes
    "captions": 1,  # the vectors of captions
}
# Among a video's makers, this one's `name` is the key of the list of names that guided its recognition.
NAMES = "names"


def names_key(names: Sequence[str]) -> str:
    """Identifies a list of names. An empty list has an empty key, and so adds nothing to a stage's."""
    return hashlib.sha256("\n".join(sorted(names)).encode()).hexdigest()[:16] if names else ""


@dataclass(frozen=True, slots=True)
class MadeBy:
    """The pretrained model, if any, and the version of the algorithm that made a stored result.

    `revision` is None if the model has no pretrained weights, or if nobody has checked which they were.
    """

    name: str = ""
    revision: str | None = None
    version: int = 1

    def is_outdated(self, stage: str) -> bool:
        return self.version < VERSIONS.get(stage, 1)

    def has_weights_of(self, name: str, revision: str | None) -> bool:
        """A revision that is not known is no reason to do the work again."""
        return self.name == name and (self.revision == revision or None in (self.revision, revision))
