"""Turns CEA-608 closed captions, from an SCC file or from a video, into the cues of each channel.

The code tables are ttconv's. Its decoder and FFmpeg's are not used, because both give whole screens, in which rolled
lines repeat, and neither keeps all four channels apart.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from ttconv.scc.codes.control_codes import SccControlCode
from ttconv.scc.codes.extended_characters import SccExtendedCharacter
from ttconv.scc.codes.mid_row_codes import SccMidRowCode
from ttconv.scc.codes.preambles_address_codes import SccPreambleAddressCode
from ttconv.scc.codes.special_characters import SccSpecialCharacter
from ttconv.scc.word import SccWord

from crosscut.domain.media import CaptionPair
from crosscut.speech.transcripts.markup import escaped
from crosscut.speech.transcripts.subtitle_cues import Subtitle
from crosscut.speech.transcripts.times import open_end, speaking_seconds

_Mode = Literal["pop-on", "paint-on", "roll-up", "text"]
_MODES: dict[SccControlCode, _Mode] = {
    SccControlCode.RCL: "pop-on",
    SccControlCode.RDC: "paint-on",
    SccControlCode.RU2: "roll-up",
    SccControlCode.RU3: "roll-up",
    SccControlCode.RU4: "roll-up",
    SccControlCode.TR: "text",  # a service of written information, which shares the channel
    SccControlCode.RTD: "text",
}
_TABS = {SccControlCode.TO1: 1, SccControlCode.TO2: 2, SccControlCode.TO3: 3}
_SECOND_CHANNEL = 0x0800  # the bit of a code that says which of its field's two channels it is for
_PAINTING_PAUSE = 0.5  # seconds; a row that is painted after a longer pause belongs to another caption


def read_channels(pairs: Iterable[CaptionPair]) -> dict[str, list[Subtitle]]:
    """Return the captions of each channel that has any, from "CC1" to "CC4". Each line is given once."""
    channels: dict[int, _Channel] = defaultdict(_Channel)
    addressed: dict[int, _Channel] = {}  # for each field, the channel that its characters go to
    previous: dict[int, int] = {}
    for time, field_number, value in pairs:
        word = _word(value)
        if word.is_code():
            if previous.pop(field_number, None) == word.value:  # codes are sent twice, in case one is lost
                continue
            number = 2 * field_number if word.value & _SECOND_CHANNEL else 2 * field_number - 1
            addressed[field_number] = channels[number]
            channels[number].obey(_word(word.value & ~_SECOND_CHANNEL).code, time)
        elif 0 < word.byte_1 < 0x10:  # data about the programme, such as its title, follows until the next code
            addressed.pop(field_number, None)
        elif field_number in addressed:
            addressed[field_number].write(word.to_text(), time)
        if word.value:
            previous[field_number] = word.value
    found = {f"CC{number}": channel.finish() for number, channel in sorted(channels.items())}
    return {name: subtitles for name, subtitles in found.items() if subtitles}


@cache
def _word(value: int) -> SccWord:
    return SccWord.from_value(value)


@dataclass(slots=True)
class _Caption:
    """The characters of each row, and when the first and the last of them appeared."""

    rows: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    start: float | None = None
    written: float = 0.0


class _Channel:
    """One channel's decoder. Pop-on captions are written off the screen and then shown, and others straight onto it.

    A recording can begin in the middle of a caption, so the mode is not known until a code gives it.
    """

    def __init__(self) -> None:
        self._mode: _Mode | None = None
        self._shown, self._hidden = _Caption(), _Caption()
        self._row = self._column = self._first_column = 0
        self._subtitles: list[Subtitle] = []

    def obey(self, code: object, time: float) -> None:
        if isinstance(code, SccControlCode) and code in _MODES:
            self._set_mode(_MODES[code], time)
        elif code is SccControlCode.EDM:
            if self._mode is not None:  # otherwise the characters may be those of a pop-on caption, not yet shown
                self._end_caption(time)
        elif code is SccControlCode.ENM:
            self._hidden = _Caption()
        elif code is SccControlCode.EOC:
            self._set_mode("pop-on", time)
            self._end_caption(time)
            self._shown, self._hidden = _Caption(self._hidden.rows, time, time), _Caption()
        elif self._mode != "text":
            self._edit(code, time)

    def write(self, text: str, time: float) -> None:
        if self._mode == "text":
            return
        for character in text:
            if self._mode != "pop-on":
                self._prepare_screen(character, time)
            cells = self._cells()
            cells += " " * (self._column + 1 - len(cells))
            cells[self._column] = character
            self._column += 1

    def finish(self) -> list[Subtitle]:
        self._end_caption(None)
        return self._subtitles

    def _edit(self, code: object, time: float) -> None:
        if isinstance(code, SccPreambleAddressCode):
            self._move_to(code.get_row(), code.get_indent() or 0, time)
        elif isinstance(code, SccMidRowCode):  # a change of style takes up one cell
            self.write(" ", time)
        elif isinstance(code, SccSpecialCharacter):
            self.write(code.get_unicode_value(), time)
        elif isinstance(code, SccExtendedCharacter):  # it replaces a plain character that was sent for old decoders
            self._backspace()
            self.write(code.get_unicode_value(), time)
        elif code in _TABS:
            self._column += _TABS[code]
        elif code is SccControlCode.BS:
            self._backspace()
        elif code is SccControlCode.DER:
            self._delete_to_end_of_row(time)
        elif code is SccControlCode.CR and self._mode != "pop-on":
            self._mode = self._mode or "roll-up"
            self._end_caption(time)
            self._column = self._first_column = 0

    def _set_mode(self, mode: _Mode, time: float) -> None:
        if self._mode is None and mode == "pop-on":
            self._hidden, self._shown = self._shown, _Caption()
        elif self._mode == "pop-on" and mode in ("paint-on", "roll-up"):
            self._end_caption(time)
            self._column = self._first_column = 0
        self._mode = mode

    def _move_to(self, row: int, column: int, time: float) -> None:
        is_painting_anew = self._mode == "paint-on" and time - self._shown.written > _PAINTING_PAUSE
        if row != self._row and (is_painting_anew or self._mode == "roll-up"):
            self._end_caption(time)
        self._row, self._column, self._first_column = row, column, column

    def _prepare_screen(self, character: str, time: float) -> None:
        """Note when a character appears. If it replaces another, the caption that was there has ended."""
        cells = self._cells()
        if self._column < len(cells) and cells[self._column] not in (" ", character):
            self._start_row_again(time)
        if self._shown.start is None:
            self._shown.start = time
        self._shown.written = time

    def _start_row_again(self, time: float) -> None:
        """End the caption on the screen, and keep for the next one what was written since the cursor was placed."""
        rewritten = self._cells()[self._first_column : self._column]
        self._end_caption(time)
        self._shown = _Caption(start=time, written=time) if rewritten else _Caption()
        self._shown.rows[self._row] = [" "] * self._first_column + rewritten
        self._column = self._first_column + len(rewritten)

    def _delete_to_end_of_row(self, time: float) -> None:
        if self._mode != "pop-on" and "".join(self._cells()[self._column :]).strip():
            self._start_row_again(time)
        del self._cells()[self._column :]

    def _backspace(self) -> None:
        self._column = max(self._column - 1, 0)
        if self._column < len(cells := self._cells()):
            cells[self._column] = " "

    def _cells(self) -> list[str]:
        return (self._hidden if self._mode == "pop-on" else self._shown).rows[self._row]

    def _end_caption(self, time: float | None) -> None:
        """Take the caption off the screen. `time` is None at the end of the data."""
        caption, self._shown = self._shown, _Caption()
        lines = [line for _, cells in sorted(caption.rows.items()) if (line := "".join(cells).strip())]
        if caption.start is None or not lines:
            return
        text = " ".join(lines)
        end = open_end(caption.start, text, time)
        if caption.written > caption.start:  # a live caption stays on the screen until somebody speaks again
            end = max(caption.written, min(end, caption.written + speaking_seconds(text)))
        self._subtitles.append(Subtitle(caption.start, end, tuple(map(escaped, lines)), len(self._subtitles) + 1))
