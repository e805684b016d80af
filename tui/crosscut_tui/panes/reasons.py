"""Puts into words why a target ranks where it does, and what people have said about it."""

from collections.abc import Iterator

from rich.text import Text

from crosscut.domain.hits import Match
from crosscut.domain.judging import GRADES
from crosscut.domain.mentions import SCREEN
from crosscut.domain.spans import clock
from crosscut_tui.lines import plain
from crosscut_tui.state.evidence import Evidence
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row, grade_symbol


def remarks(session: Session, row: Row) -> Iterator[Text]:
    """The assessor's own note and, except in a blind pool, the verdict and other people's grades and notes."""
    if session.mode != "blind" and (verdict := session.grades.verdict_on.get(row.span)):
        yield Text.assemble(plain(f"verdict by {verdict.assessor}: ", "bold"), _grade_in_words(verdict.grade))
        if session.grades.is_graded(row.span):  # The list shows the verdict in its place.
            yield Text.assemble(("your grade: ", "warning"), _grade_in_words(session.grades.own[row.span].grade))
    if (own := session.grades.own.get(row.span)) and own.note:
        yield Text.assemble(("your note: ", "warning"), plain(own.note))
    for other in session.grades.others(row.span) if session.mode != "blind" else ():
        grade = _grade_in_words(other.grade)
        yield Text.assemble(plain(f"{other.assessor}: ", "warning"), plain(f"{grade}. {other.note}"))


def _grade_in_words(grade: int | None) -> str:
    return "no grade" if grade is None else GRADES.get(grade, grade_symbol(grade))


def reasons(session: Session, row: Row, evidence: Evidence | None) -> Iterator[Text]:
    """The most telling come first, since a small pane shows only those."""
    if not row.hit:
        return
    shares = sorted(row.hit.shares.items(), key=lambda share: -abs(share[1]))
    parts = ", ".join(f"{channel} {share:+z.3f}" for channel, share in shares)
    yield _labelled("score: ", f"{row.hit.score:.3f}, {row.hit.strength} ({parts})")
    if evidence and evidence.match:
        yield from _search_reasons(evidence.match)
    elif evidence:
        yield from _link_reasons(session, row, evidence)


def _search_reasons(match: Match) -> Iterator[Text]:
    frame = "" if match.frame is None else f"; the frame at {clock(match.frame)}"
    yield _labelled("jump in at ", f"{clock(match.jump_in)}{frame}")
    if written := match.written:
        times = f" {clock(written.start)}-{clock(written.end)}" if written.source == SCREEN else ""
        yield Text.assemble(plain(f"{written.label}{times}: ", "accent"), plain(written.text, "muted"))
    if match.quote:
        corrected = " (corrected)" if match.corrected else ""
        yield _labelled("said at ", f"{clock(match.quote.start)}{corrected}: “{match.quote.text}”")


def _link_reasons(session: Session, row: Row, evidence: Evidence) -> Iterator[Text]:
    explanation, anchor = evidence.explanation, session.segment
    if not (explanation and anchor and evidence.video):
        return
    if evidence.both_show:
        yield _labelled("on screen in both: ", ", ".join(evidence.both_show[:5]))
    if explanation.words:
        yield _labelled("both say: ", ", ".join(explanation.words[:5]))
    cross = [("anchor", "target", explanation.said_to_shown), ("target", "anchor", explanation.shown_to_said)]
    for speaker, other, match in sorted(cross, key=lambda one: one[2] is not explanation.best_cross):
        if match:
            said, shown = clock(match.sentence.start), clock(match.frame.start)
            yield _labelled(f"{other}'s frame at {shown} fits {speaker} at {said}: ", f"“{match.sentence.text}”")
    if pair := explanation.frames:
        ours = max(session.model.video(anchor.span.video).keyframes[pair.anchor].start, anchor.span.start)
        theirs = max(evidence.video.keyframes[pair.target].start, row.span.start)
        yield _labelled("closest frames: ", f"{clock(ours)} ↔ {clock(theirs)} ({pair.similarity:.2f})")


def _labelled(label: str, text: str) -> Text:
    return Text.assemble((label, "accent"), plain(text, "muted"))
