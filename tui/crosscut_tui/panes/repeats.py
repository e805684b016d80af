"""Says which parts of a target are reused footage, and where else they are."""

from collections.abc import Iterator

from rich.text import Text

from crosscut_tui.lines import plain
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row

REPEAT_SIGN = "≡"


def repeat_lines(session: Session, row: Row) -> Iterator[Text]:
    for repeat in session.repeats.get(row.span, ()):
        source = "the anchor" if repeat.rank is None else f"target {repeat.rank}"
        yield Text.assemble(
            (f"{REPEAT_SIGN} {repeat.part.times} is also in {source}: ", "warning"),
            (f"{repeat.source.times} ", "time"),
            plain(f"of {repeat.source.video}", "name"),
        )
