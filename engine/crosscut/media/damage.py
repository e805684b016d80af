"""Records where a track is damaged, and summarises it for the user."""

_MERGE_SECONDS = 2.0
_MAX_LISTED = 5


class Damage:
    """Collects the damaged time ranges of one track. Nearby ranges are merged, and only the first few are listed.

    `subject` is what the message calls the track, such as "sound".
    """

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._listed: list[tuple[float, float]] = []
        self._range_count = 0
        self._latest_end = 0.0

    def note(self, start: float, end: float) -> None:
        start = max(start, 0.0)
        if not self._range_count or start > self._latest_end + _MERGE_SECONDS:
            self._range_count += 1
            if self._range_count <= _MAX_LISTED:
                self._listed.append((start, start))
        self._latest_end = max(self._latest_end, start, end)
        if self._range_count <= _MAX_LISTED:
            self._listed[-1] = (min(self._listed[-1][0], start), self._latest_end)

    def problems(self) -> tuple[str, ...]:
        """Return one message that describes all the damage, or no message if there was none."""
        if not self._range_count:
            return ()
        places = ", ".join(
            f"at {_clock(start)}" if end - start < 1 else f"from {_clock(start)} to {_clock(end)}"
            for start, end in self._listed
        )
        more = f" and in {self._range_count - _MAX_LISTED} more places" if self._range_count > _MAX_LISTED else ""
        return (f"the {self._subject} is damaged {places}{more}",)


def _clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
