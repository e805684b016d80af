"""Finds which of a file's sound holds the programme's speech, where that speech is, and says why it was chosen."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from crosscut.base.errors import MediaError
from crosscut.base.strings import printable
from crosscut.domain.analysis import Voice, VoicePart
from crosscut.domain.intervals import Interval
from crosscut.domain.media import DecodeResult, Feed, Track
from crosscut.pipeline.analysis.sound_choice import MIN_SPEECH, Candidate, Choice, choose, speech_of
from crosscut.pipeline.analysis.spectrum import Spectrum, combined_spectrum, spectrum_of
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import merged, total, without
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.vad import combined, detect_quiet_speech, detect_speech
from crosscut.speech.windows import split_evenly

# Decodes a track, and writes each of its first channels to one of the given files as well.
DecodeTrack = Callable[[int, Sequence[Path]], tuple[Audio, DecodeResult]]

HOW_TO_CHOOSE = "`crosscut ingest FILE --audio-track N` chooses one track"  # ends the reason for a doubtful choice

_MAX_CHANNELS = 16  # a track with more is only heard as a whole
_SURROUND_CHANNELS = (6, 8)
_CENTRE = 3  # the channel of surround sound that carries the dialogue
_COMPARED_SECONDS = 100
_ALIKE = 0.6  # the correlation of two channels that carry one voice
_MONO = 0.99  # that of two channels that carry nothing else
_UNUSED = 0.05  # the level of a channel with only noise, against its pair's
_MOSTLY = 0.8
_MORE_SPEECH = 0.1  # channels replace their track's mix if they reveal this share more speech
_CONFLICTS = ("another language", "other speech at the same time")
_ROLES = {"commentary": "a commentary", "description": "an audio description", "effects": "music and effects"}


@dataclass(frozen=True, slots=True)
class _HeardTrack:
    """`channels` is the choice among the track's channels, or None if their mix will do."""

    track: Track
    candidate: Candidate
    decoded: DecodeResult
    channels: Choice | None

    @property
    def played(self) -> Feed:
        """Channels without speech are played, since they may hold the music. Those that talk over it are not."""
        excluded = self.channels.excluded if self.channels else {}
        muted = {channel.number for channel, why in excluded.items() if why in _CONFLICTS}
        kept = (number for number in range(1, self.track.channels + 1) if number not in muted)
        return Feed(self.track.number, tuple(kept) if muted else ())

    def feed(self, channels: Iterable[Candidate] | None = None) -> Feed:
        """The given channels, or else all those that are heard."""
        heard = channels or (self.channels.heard if self.channels else ())
        return Feed(self.track.number, tuple(sorted(channel.number for channel in heard)))


class VoiceSearch:
    def __init__(self, decode: DecodeTrack, workspace: Path, on_progress: Callable[[float], None]) -> None:
        self._decode, self._workspace, self._on_progress = decode, workspace, on_progress

    def run(self, tracks: Sequence[Track], wanted: int | None) -> tuple[Voice, Spectrum]:
        """`wanted` is the user's choice of track. Raises MediaError if a track fails and no other has speech."""
        # If no track is marked as the programme's, the marks tell nothing: a match has only its commentary.
        eligible = [tracks[wanted - 1]] if wanted else [track for track in tracks if track.is_programme] or tracks
        examined: dict[Candidate, _HeardTrack] = {}
        failures: dict[int, MediaError] = {}
        for track in sorted(eligible, key=lambda one: (not one.default, one.role != "original", one.role == "dub")):
            try:
                one = self._examine(track)
                examined[one.candidate] = one
            except MediaError as error:
                failures[track.number] = error
        if failures and not any(candidate.speech for candidate in examined):
            raise next(iter(failures.values()))
        choice = choose(list(examined))
        heard = sorted((examined[candidate] for candidate in choice.heard), key=lambda one: one.track.number)
        left_out = {track.number: _ROLES.get(track.role or "") for track in tracks if not wanted}
        left_out |= {candidate.number: why for candidate, why in choice.excluded.items()}
        left_out |= dict.fromkeys(failures, "unreadable")
        problems = [problem for one in heard for problem in one.decoded.problems]
        problems += (printable(f"audio track {number} cannot be read: {error}") for number, error in failures.items())
        parts = [part for group in choice.groups for part in _parts([examined[candidate] for candidate in group])]
        played = tuple(one.played for one in heard)
        voice = Voice(
            track=heard[0].track.number,
            speech=tuple(speech_of(choice.heard)),
            decoded=DecodeResult(max(one.decoded.end for one in heard), tuple(problems)),
            reason=_reason(heard, len(tracks), bool(wanted), left_out),
            feeds=played,
            parts=() if [part.feeds for part in parts] == [played] else tuple(parts),
            quiet=tuple(merged(span for candidate in choice.heard for span in candidate.quiet)),
        )
        return voice, combined_spectrum([candidate.spectrum for candidate in choice.heard])

    def _examine(self, track: Track) -> _HeardTrack:
        count = track.channels if 1 < track.channels <= _MAX_CHANNELS else 0
        files = [self._workspace / f"channel-{number}" for number in range(1, count + 1)]
        try:
            audio, decoded = self._decode(track.number, files)
            whole = self._candidate(track.number, audio, language_code(track.language), track.role == "dub")
            sounds = [Audio(file) for file in files]
            channels = self._choose_channels(track, whole, sounds)
            whole = replace(whole, width=_width(track, sounds, channels))
        finally:
            for file in files:
                file.unlink(missing_ok=True)
        if channels:
            spectrum = combined_spectrum([channel.spectrum for channel in channels.heard])
            whole = replace(whole, speech=speech_of(channels.heard), spectrum=spectrum)
        return _HeardTrack(track, whole, decoded, channels)

    def _candidate(self, number: int, audio: Audio, language: str | None = None, is_dub: bool = False) -> Candidate:
        speech = detect_speech(audio, self._on_progress)
        quiet = without(detect_quiet_speech(audio), speech)
        return Candidate(number, combined(speech, quiet), spectrum_of(audio), language, is_dub, quiet)

    def _choose_channels(self, track: Track, whole: Candidate, channels: Sequence[Audio]) -> Choice | None:
        """Return None if the mix of all the channels is as good to listen to as any choice among them."""
        if not channels or _sound_alike(channels, whole.speech):
            return None
        candidates = [self._candidate(number, audio) for number, audio in enumerate(channels, start=1)]
        if len(channels) in _SURROUND_CHANNELS and not track.codec.startswith("pcm"):
            candidates.sort(key=lambda channel: channel.number != _CENTRE)
        choice = choose(candidates)
        is_divided = len(choice.groups) > 1 or any(why in _CONFLICTS for why in choice.excluded.values())
        revealed = total(speech_of(choice.heard)) - total(whole.speech)
        return choice if is_divided or revealed > max(MIN_SPEECH, _MORE_SPEECH * total(whole.speech)) else None


def _width(track: Track, sounds: Sequence[Audio], channels: Choice | None) -> int | None:
    """See `Candidate.width`. Uncompressed tracks, and those with a speaker on each channel, are parts of a master."""
    if track.codec.startswith("pcm") or (channels and len(channels.heard) > 1):
        return None
    if len(sounds) != 2:
        return max(track.channels, 1)
    starts = np.linspace(0, sounds[0].seconds, _COMPARED_SECONDS, endpoint=False)
    left, right = (np.concatenate([one.read(start, start + 0.25) for start in starts]) for one in sounds)
    # One voice on both channels, or on only one of them, is mono.
    is_mono = abs(left @ right) >= _MONO * np.linalg.norm(left) * np.linalg.norm(right)
    return 1 if is_mono or min(left.std(), right.std()) < _UNUSED * max(left.std(), right.std()) else 2


def _sound_alike(channels: Sequence[Audio], speech: Sequence[Interval]) -> bool:
    """Whether all the channels carry the same speech, as in ordinary stereo. It spares examining each of them."""
    seconds = [part for span in speech for part in split_evenly(*span, 1.0)]
    alike = []
    for start, end in seconds[:: 1 + len(seconds) // _COMPARED_SECONDS]:
        first, *others = (channel.read(start, end) for channel in channels)
        alike.append(all(abs(first @ one) > _ALIKE * np.linalg.norm(first) * np.linalg.norm(one) for one in others))
    return bool(alike) and sum(alike) >= _MOSTLY * len(alike)


def _parts(group: Sequence[_HeardTrack]) -> list[VoicePart]:
    """Return what must be recognised separately, of tracks that were chosen as one group."""
    first = group[0]
    if len(group) == 1 and first.channels:
        return [VoicePart((first.feed(some),), tuple(speech_of(some))) for some in first.channels.groups]
    feeds = sorted((one.feed() for one in group), key=lambda feed: feed.track)
    return [VoicePart(tuple(feeds), tuple(speech_of([one.candidate for one in group])))]


def _reason(heard: Sequence[_HeardTrack], tracks: int, was_asked: bool, left_out: Mapping[int, str | None]) -> str:
    """Say which sound is heard, and why the rest is not. `left_out` has what is wrong with any track."""
    numbers = [one.track.number for one in heard]
    sentences = [f"Speech is taken from audio {_numbered('track', numbers)}"]
    if was_asked:
        sentences[0] += ", as was asked"
    elif len(heard) > 1:
        sentences[0] += ", which have different speakers"
    elif tracks == 1:
        sentences[0] += ", the only one"
    elif heard[0].track.default:
        sentences[0] += ", the default"
    if unheard := {number: why for number, why in left_out.items() if why and number not in numbers}:
        sentences.append(f"Left out: {_with_reasons('track', unheard)}")
    if "probably a commentary" in unheard.values():
        sentences.append(f"If that is wrong, {HOW_TO_CHOOSE}")
    elif len(heard) > 1 and all(one.candidate.width for one in heard):
        sentences.append(f"If one is a commentary, {HOW_TO_CHOOSE}")
    for one in heard:
        if one.channels:
            used = _numbered("channel", one.feed().channels)
            sentence = f"Of track {one.track.number}, it is taken from {used}"
            if len(one.channels.heard) > 1:
                sentence += ", which have different speakers"
            if excluded := {channel.number: why for channel, why in one.channels.excluded.items()}:
                sentence += f", and not from {_with_reasons('channel', excluded)}"
            sentences.append(sentence)
    return ". ".join(sentences) + "."


def _with_reasons(noun: str, reasons: Mapping[int, str]) -> str:
    by_reason = defaultdict(list)
    for number, why in sorted(reasons.items()):
        by_reason[why].append(number)
    return ", ".join(f"{_numbered(noun, numbers)} ({why})" for why, numbers in by_reason.items())


def _numbered(noun: str, numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"{noun}s {', '.join(others)} and {last}" if others else f"{noun} {last}"
