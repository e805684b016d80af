"""Chooses the part of a target's words to show, and highlights those that matched."""

import re
from collections.abc import Sequence

from rich.text import Text

from crosscut.base.strings import printable
from crosscut.domain.mentions import SCREEN
from crosscut.domain.quotes import WrittenText
from crosscut.domain.spans import clock
from crosscut_tui.lines import fit, plain
from crosscut_tui.state.evidence import Evidence
from crosscut_tui.state.targets import Row

_LEAD = 0.25  # the most of a line that goes to the words before the first highlight


def occurrences(text: str, terms: Sequence[str]) -> list[tuple[int, int, int]]:
    """Where each term stands in the text: its start, its end and its position in `terms`, in the text's order."""
    found = []
    for position, term in enumerate(terms):
        # A script such as Japanese has no spaces, so its terms may stand inside longer runs of letters.
        is_spaced = max(term) < "\u0e00"
        pattern = rf"(?<!\w){re.escape(term)}(?!\w)" if is_spaced else re.escape(term)
        flags = re.IGNORECASE if term.islower() else re.NOFLAG  # "US" must not mark "us".
        found += [(*match.span(), position) for match in re.finditer(pattern, text, flags)]
    return sorted(found)


def highlighted(text: str, terms: Sequence[str], passage: str = "") -> Text:
    """The terms stand out most, and the passage that matched in meaning a little less."""
    line = plain(text)
    if passage and (first := text.find(passage)) >= 0:
        line.stylize("passage", first, first + len(passage))
    for start, end, _ in occurrences(line.plain, terms):
        line.stylize("match", start, end)
    return line


def best_start(text: str, terms: Sequence[str], width: int) -> int:
    """The start of the word from which `width` characters hold the most terms. Earlier terms count for more."""
    found = occurrences(text, terms)
    if not found or len(text) <= width:
        return 0

    def worth(start: int) -> float:
        inside = {position for first, last, position in found if start <= first and last <= start + width - 2}
        return sum(1 / (2 + position) for position in inside)

    def word_before(offset: int) -> int:
        earliest = min(offset - int(width * _LEAD), len(text) - width + 2)
        if earliest <= 0:
            return 0
        space = text.find(" ", earliest, offset)
        return space + 1 if space >= 0 else offset

    return max([0, *(word_before(first) for first, _, _ in found)], key=worth)


def excerpt(text: str, terms: Sequence[str], width: int) -> Text:
    start = best_start(text, terms, width)
    return fit(highlighted(("…" if start else "") + text[start : start + 2 * width], terms), width)


def with_corrections_marked(line: Text, evidence: Evidence | None) -> Text:
    for start, end, _ in occurrences(line.plain, evidence.corrected if evidence else ()):
        line.stylize("corrected", start, end)
    return line


def matched_words(row: Row, evidence: Evidence | None, width: int) -> Text:
    """One line of what a target says. In a search, ▸ gives the time of the words after it, and ▣ that of the frame."""
    return with_corrections_marked(_matched_words(row, evidence, width), evidence)


def _matched_words(row: Row, evidence: Evidence | None, width: int) -> Text:
    if evidence and not evidence.match and (line := evidence.matched_line):
        return _written(line.written, max(line.start, row.span.start), evidence.both_show, width)
    if not (evidence and evidence.match):
        if not row.segment.text:
            return fit(Text(row.segment.without_words, "muted"), width)
        evidence = evidence or Evidence()
        if evidence.passage and not evidence.terms:
            return fit(highlighted(evidence.passage, (), evidence.passage), width)
        return excerpt(row.segment.text, evidence.terms, width)
    match, quote = evidence.match, evidence.quote
    if match.written:
        return _written(match.written, match.jump_in, evidence.terms, width)
    frame = "" if match.is_spoken else f"▣{clock(match.jump_in)} "
    if not quote:
        why = row.segment.without_words if not row.segment.text else "" if match.is_spoken else "(by its picture)"
        return fit(Text.assemble((frame, "accent"), (why, "muted")), width)
    words = _timed_quote(evidence, width - len(frame))
    if frame and words.plain.startswith(f"▸{clock(match.jump_in)} "):
        frame = "▣"  # The frame and the words have the same time.
    return fit(Text.assemble((frame, "accent"), words), width)


def _written(written: WrittenText, jump_in: float, terms: Sequence[str], width: int) -> Text:
    """Text that nobody said comes after its label, so that it cannot be taken for speech."""
    time = f"▣{clock(jump_in)} " if written.source == SCREEN else ""
    lead = Text.assemble((time, "accent"), plain(f"({written.label}) ", "muted"))
    return fit(Text.assemble(lead, excerpt(written.text, terms, max(width - lead.cell_len, 1))), width)


def _timed_quote(evidence: Evidence, width: int) -> Text:
    """A quote that is too long starts at a later word, and then has that word's time."""
    words = evidence.quote
    texts = [printable(word.text) for word in words]
    start, first = best_start("".join(texts), evidence.terms, width - len(clock(words[-1].start)) - 3), 0
    while start >= len(texts[first]):
        start -= len(texts[first])
        first += 1
    cut = "…" if first or texts[first][:start].strip() else ""
    text = cut + "".join(texts[first:])[start:].lstrip()
    return Text.assemble((f"▸{clock(words[first].start)} ", "accent"), highlighted(text[: 2 * width], evidence.terms))
