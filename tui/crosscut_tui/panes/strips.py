"""Lines that stand in for the Anchor, Modalities and Expansion panes where there is no room for them."""

from collections.abc import Iterator

from rich.text import Text

from crosscut import Topic
from crosscut.domain.analysis import MODALITIES
from crosscut.domain.segments import Segment
from crosscut_tui.lines import Line, Lines, fit, plain
from crosscut_tui.panes.expansion import ExpansionPane
from crosscut_tui.panes.modalities import LABEL_WIDTH, timelines
from crosscut_tui.panes.targets import notes_of
from crosscut_tui.state.changes import title
from crosscut_tui.state.session import Session

_THIN = str.maketrans("▇▂", "━─")


def _strip(label: str, text: Text, width: int) -> Text:
    return fit(Text.assemble(("─ ", "rule"), (f"{label:<11}", "bold"), text), width)


class AnchorStrip(Lines):
    def __init__(self, session: Session) -> None:
        super().__init__(id="anchor-strip", classes="bar")
        self._session = session

    def draw(self, width: int, height: int) -> Iterator[Line]:
        anchor, segment = self._session.anchor, self._session.segment
        if isinstance(anchor, Topic):
            line = Text.assemble(("Search: ", "bold"), plain(anchor.text, "match"))
            if self._session.ranking and self._session.ranking.notes:
                line.append("  ").append(plain("; ".join(notes_of(self._session.ranking)), "warning"))
        else:
            said = Text(segment.without_words if segment else "", "muted")
            if segment and segment.text:
                said = plain(segment.text[: 2 * width])
            name = "" if "@" in title(anchor) else f"{title(anchor)} "  # An id with an @ only repeats the span.
            line = Text.assemble(plain(f"Anchor: {name}", "bold"), plain(anchor.span, "name"), " ", said)
        yield fit(Text.assemble(("─ ", "rule"), line), width)


class ModalitiesStrip(Lines):
    """What the anchor or the target lacks, and why. If they lack nothing, the timelines of the target's video."""

    def __init__(self, session: Session) -> None:
        super().__init__(id="modalities-strip", classes="bar")
        self._session = session

    def draw(self, width: int, height: int) -> Iterator[Line]:
        session = self._session
        segments = {"anchor": session.segment, "target": session.row.segment if session.row else None}
        problems = [f"{role} {problem}" for role, one in segments.items() if one for problem in self._problems(one)]
        if problems:
            yield _strip("Modalities", plain("; ".join(problems), "warning"), width)
        elif segment := segments["target"] or segments["anchor"]:
            yield _strip("Modalities", self._timelines(segment, width - 13), width)
        else:
            yield _strip("Modalities", Text("there is no video on screen", "muted"), width)

    def _problems(self, segment: Segment) -> Iterator[str]:
        video = self._session.model.video(segment.span.video)
        for modality in MODALITIES:
            if (state := getattr(segment, modality)) != "present":
                yield f"{modality} {state}: {video.why_missing(segment.span, modality)}"
        yield from video.entry.problems

    def _timelines(self, segment: Segment, width: int) -> Text:
        """The timelines side by side as thin lines, with the segment's part of each in colour."""
        *bars, marks = timelines(self._session.model.video(segment.span.video), segment.span, width // 2 - 1)
        first, last = marks.plain.index("▔"), marks.plain.rindex("▔") + 1
        lines = [bar.plain.translate(_THIN) for bar in bars]
        return Text("  ").join(
            Text.assemble(
                (line[:LABEL_WIDTH], "muted"),
                (line[LABEL_WIDTH:first], "rule"),
                (line[first:last], "time"),
                (line[last:], "rule"),
            )
            for line in lines
        )


class ExpansionStrip(Lines):
    def __init__(self, pane: ExpansionPane) -> None:
        super().__init__(id="expansion-strip", classes="bar")
        self._pane = pane

    def draw(self, width: int, height: int) -> Iterator[Line]:
        yield _strip("Expansion", self._pane.summary(), width)
