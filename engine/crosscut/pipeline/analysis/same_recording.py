"""Tells whether two files are the same recording, from what they show and how they sound."""

import hashlib
import io
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np
from PIL import Image

from crosscut.base import serial
from crosscut.base.errors import DamagedError
from crosscut.domain.analysis import Voice
from crosscut.domain.media import Keyframe, Keyframes
from crosscut.media.duplicates import DuplicateIndex
from crosscut.media.shots import MAX_KEYFRAME_SECONDS
from crosscut.pipeline.analysis.spectrum import STEP, Spectrum, sound_alike
from crosscut.speech.intervals import merged, touching
from crosscut.store.stages import Stages

SPECTRUM = "spectrum.npy"  # a member of the stage `voice`, which format 1 did not store
SAME_LENGTH = 0.25  # seconds; a remux moves the end by a frame or two
_SAME_EDGE = 0.15  # seconds by which a remux can move the start or end of speech
_TELLING_SPANS = 4  # fewer spans of speech than this could coincide by chance
_FADE_SECONDS = 1.0  # by which the versions may disagree about where a blank picture begins

Shows = Callable[[list[Keyframe]], bool]  # whether the new file shows these keyframes of the old one


class Recording:
    """What the stages `keyframes` and `voice` found in one file. Raises DamagedError if they cannot be read."""

    def __init__(self, stages: Stages, names: Mapping[str, str]) -> None:
        self._stages, self._names = stages, names
        self.seen = stages.result(names["keyframes"], Keyframes) if "keyframes" in names else None
        self.voice = stages.result(names["voice"], Voice) if "voice" in names else None
        self.frames = self.seen.frames if self.seen else ()
        self.duration = max((part.decoded.end for part in (self.seen, self.voice) if part), default=0.0)

    @cached_property
    def spectrum(self) -> Spectrum | None:
        with suppress(DamagedError, KeyError):
            return self._stages.array(self._names["voice"], SPECTRUM)
        return None

    def pictures(self, frames: list[Keyframe]) -> Iterator[bytes]:
        if frames:
            yield from self._stages.members(self._names["keyframes"], (f"{one.picture}.webp" for one in frames))

    @property
    def is_recognisable(self) -> bool:
        """Without a spectrum, nothing is known of sound other than speech. Then speech or pictures must tell."""
        if not self.voice or self.spectrum is not None:
            return True
        return self.has_telling_speech or len({frame.picture for frame in self.frames}) > 1

    @property
    def has_telling_speech(self) -> bool:
        return self.voice is not None and len(self.voice.speech) >= _TELLING_SPANS

    def digest(self, with_spectrum: bool = True, with_pictures: bool = True) -> str:
        """Stays the same when only tags are edited. Nothing of the recording can be read from it."""
        heard = self.voice and (self.voice.track, self.voice.speech, self.voice.decoded)  # what every version stores
        digest = hashlib.sha256(serial.dump([self.seen if with_pictures else None, heard]))
        for picture in self.pictures(list(self.frames) if with_pictures else []):
            digest.update(picture)
        if with_spectrum and self.spectrum is not None:
            digest.update(self.spectrum.tobytes())
        return digest.hexdigest()


def same_recording(old: Recording, new: Recording, unfinished: bool = False, shows: Shows | None = None) -> bool:
    """Whether all that is known of them agrees. An `unfinished` old file need only agree for as long as it lasts.

    `shows` is for old keyframes that an earlier version chose, which cannot be compared with the new ones.
    """
    longer = new.duration - old.duration
    if bool(old.seen) != bool(new.seen) or bool(old.voice) != bool(new.voice):
        return False
    if longer < -SAME_LENGTH or (longer > SAME_LENGTH and not unfinished):
        return False
    # Where a file breaks off, its last keyframe is taken from another moment, and its sound is damaged.
    end = old.duration - MAX_KEYFRAME_SECONDS if longer > SAME_LENGTH else np.inf
    if end <= 0 or not _same_sound(old, new, end):
        return False
    if shows:
        return _has_pictures_throughout(old, new, end) and shows(_lasting(old, end))
    return _shows_all_of(old, new, end) and _shows_all_of(new, old, end)


def _same_sound(old: Recording, new: Recording, end: float) -> bool:
    if not (old.voice and new.voice):
        return True
    if end == np.inf and abs(old.voice.decoded.end - new.voice.decoded.end) > SAME_LENGTH:
        return False
    if old.spectrum is not None and new.spectrum is not None:
        return sound_alike(old.spectrum[: int(min(end / STEP, len(old.spectrum)))], new.spectrum)
    # Format 1 did not look for quiet speech, so the spans that have some cannot be compared.
    unsure = merged(span for span in new.voice.speech if touching(new.voice.quiet, *span))
    if 2 * len(unsure) > len(new.voice.speech):
        return False
    before, now = (
        np.array([span for span in one.speech if span[1] < end and not touching(unsure, *span)])
        for one in (old.voice, new.voice)
    )
    return before.shape == now.shape and np.allclose(before, now, rtol=0, atol=_SAME_EDGE)


def _lasting(recording: Recording, end: float) -> list[Keyframe]:
    return [frame for frame in recording.frames if frame.end - frame.start > SAME_LENGTH and frame.end < end]


def _has_pictures_throughout(old: Recording, new: Recording, end: float) -> bool:
    """Whether `old` is blank nowhere that `new` has a picture."""
    covered = merged((frame.start - _FADE_SECONDS, frame.end + _FADE_SECONDS) for frame in old.frames)
    middles = ((frame.start + frame.end) / 2 for frame in _lasting(new, end))
    return all(touching(covered, middle, middle) for middle in middles)


def _shows_all_of(shown: Recording, other: Recording, end: float) -> bool:
    """Whether `other` has each of the keyframes of `shown`, at the same time."""
    frames = _lasting(shown, end)
    counterparts = []
    for frame in frames:
        middle = (frame.start + frame.end) / 2
        position = bisect_right(other.frames, middle, key=lambda one: one.start) - 1
        if position < 0 or other.frames[position].end < middle:
            return False
        counterparts.append(other.frames[position])
    return all(map(_look_alike, shown.pictures(frames), other.pictures(counterparts)))


def _look_alike(one: bytes, other: bytes) -> bool:
    if one == other:
        return True
    gallery = DuplicateIndex()
    for data in (one, other):
        gallery.number(np.asarray(Image.open(io.BytesIO(data)).convert("RGB")))
    return gallery.count == 1
