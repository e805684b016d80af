"""Recognises the readings that drones, action cameras and dashcams write as subtitles."""

import re
from collections import Counter
from collections.abc import Sequence

from crosscut.domain.transcripts import Cue

_SAMPLED_CUES = 200  # a drone writes a cue for every frame
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LETTERS = re.compile(r"[^\W\d_]+")
_READING = re.compile(
    r"""
    \d:\d\d:\d\d                                # a time of day, to the second
    | \d{4}[-/.]\d\d?[-/.]\d | \d[-/.]\d\d?[-/.]\d{4}  # a date
    | \d[.,]\d{4}                               # a coordinate
    | \d\s*(?:km/?h|kph|mph|m/s|ft/s|kts|knots|°)
    | [a-z]\s*[:=(]\s*[-+]?\d                   # a name with its value
    | \d,[-+]?[\d.]+,                           # values between commas, as a GPS receiver writes them
    | \b(?:iso|gps|ev|fnum|lat|lon|alt)\s*[-+]?\d
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_telemetry(cues: Sequence[Cue]) -> bool:
    """Return whether nearly every cue is a reading, in which numbers change while the words around them repeat."""
    texts = [cue.text for cue in cues if cue.text]
    texts = texts[:: len(texts) // _SAMPLED_CUES + 1]
    if not texts or sum(bool(_READING.search(text)) for text in texts) < 0.8 * len(texts):
        return False
    numbers = sum(len(_NUMBER.findall(text)) for text in texts)
    words = [_LETTERS.findall(text.casefold()) for text in texts]
    word_count = sum(map(len, words))
    if numbers >= max(word_count / 2, 4 * len(texts)):
        return True
    cues_with = Counter(word for one_cue in words for word in set(one_cue))
    repeated = sum(cues_with[word] > len(texts) / 2 for one_cue in words for word in one_cue)
    return len(texts) >= 3 and repeated >= 0.8 * word_count
