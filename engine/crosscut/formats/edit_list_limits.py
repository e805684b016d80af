"""What each kind of edit list cannot hold, and the message that refuses it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from crosscut.base.errors import CrosscutError
from crosscut.base.wording import listed, listed_with_and
from crosscut.domain.selects import Event
from crosscut.domain.timecode import FrameRate

FORMAT_NAMES = {".edl": "an EDL", ".xml": "Final Cut XML", ".otio": "an OTIO file"}
EACH_RATE = "{rate}"  # in the name of an edit list, this asks for one list for each frame rate
MAX_EDL_EVENTS = 999  # an event's number has three digits

_SMPTE_RATES = {Fraction(25), Fraction(50), *(Fraction(n * 1000, d) for n in (24, 30, 48, 60) for d in (1000, 1001))}
_MOST_REASONS = 3
Problem = tuple[str, str]  # what a message calls a select, and why it cannot be held


class NotHeldError(CrosscutError):
    """A format cannot hold some selects. `able` has the endings of the file names that would."""

    def __init__(self, message: str, able: Sequence[str]) -> None:
        super().__init__(message)
        self.able = able


def by_rate(events: Iterable[Event]) -> dict[str, list[Event]]:
    """Groups events by their rate, as it is written in a file's name."""
    groups = defaultdict(list)
    for event in events:
        groups[f"{event.rate}{'df' if event.rate.drop_frame else ''}"].append(event)
    return groups


def commonest_rate(events: Iterable[Event]) -> FrameRate:
    return Counter(event.rate for event in events).most_common(1)[0][0]


def require_held(events: Sequence[Event], suffix: str) -> None:
    """Refuse events that the format of `suffix` would get wrong, and name the formats that would not."""
    if problems := list(_problems(events, suffix)):
        able = [other for other in FORMAT_NAMES if not any(_problems(events, other))]
        if not any(any(_problems(group, suffix)) for group in by_rate(events).values()):
            able.insert(0, f"-{EACH_RATE}{suffix}")
        raise refusal(suffix, problems, [*able, ".csv"])


def refusal(suffix: str, problems: Iterable[Problem], able: Sequence[str]) -> NotHeldError:
    """Return the error for some problems. `able` has the suffixes of the formats that hold all of the selects."""
    by_reason = defaultdict(list)
    for label, reason in problems:
        by_reason[reason].append(label)
    clauses = [f"{listed_with_and(labels, 3)}: {reason}" for reason, labels in by_reason.items()]
    if len(clauses) > _MOST_REASONS:
        others = [label for labels in list(by_reason.values())[_MOST_REASONS:] for label in labels]
        clauses[_MOST_REASONS:] = [f"nor {listed(others, 3)}"]
    remedy = (
        f"Move such selects to another bin, or export to {' or '.join(one for one in able if EACH_RATE not in one)}"
    )
    if EACH_RATE in able[0]:
        remedy = f"Exporting to NAME{able[0]} writes one list for each rate. {remedy}"
    return NotHeldError(f"{FORMAT_NAMES[suffix]} cannot hold {'; '.join(clauses)}. {remedy}", able)


def _problems(events: Sequence[Event], suffix: str) -> Iterator[Problem]:
    standard = [event for event in events if event.rate.exact in _SMPTE_RATES]
    rate = commonest_rate(standard or events)
    for number, event in enumerate(events, start=1):
        reason = _why_not_in_any(event)
        if not reason and suffix != ".otio":
            reason = _why_no_timecodes(event)
        if not reason and suffix == ".edl":
            reason = _why_not_in_edl(event, number, rate)
        if reason:
            yield event.label, reason


def _why_not_in_any(event: Event) -> str:
    if event.frames.start < 0:
        return "its sound begins before the file's first picture, where there are no frames to count"
    if event.frames.stop > event.length:
        return "its sound runs past the file's last picture, where there are no frames to count"
    return ""


def _why_no_timecodes(event: Event) -> str:
    if event.has_variable_rate:
        return "its frame rate varies, so a timecode names no certain frame"
    if event.rate.exact not in _SMPTE_RATES:
        return f"{event.rate} frames a second is not a rate that timecodes are made for"
    return ""


def _why_not_in_edl(event: Event, number: int, rate: FrameRate) -> str:
    if event.rate != rate:
        return f"its rate is {_described(event.rate)}, and the list has one rate, {_described(rate)}"
    if event.source_in.frames + len(event.frames) != event.source_out.frames:
        return "its timecodes cross midnight"
    if event.channels and min(event.channels) > 2:
        return "its sound is not on channel 1 or 2"
    if number > MAX_EDL_EVENTS:
        return f"the list ends at {MAX_EDL_EVENTS} events"
    return ""


def _described(rate: FrameRate) -> str:
    return f"{rate} drop-frame" if rate.drop_frame else str(rate)
