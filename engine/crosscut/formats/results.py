"""Segments and rankings as JSON records and CSV."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

from crosscut.domain.hits import Hit, Match, Ranking
from crosscut.domain.judging import Anchor, Question
from crosscut.domain.segments import Segment
from crosscut.formats.table_writing import formatted

Record = dict[str, object]
Matches = Callable[[Hit], Match] | None


def segment_record(segment: Segment) -> Record:
    said = {
        "text": segment.text,
        "speech": segment.speech,
        "visual": segment.visual,
        "origin": segment.origin,
    }
    return asdict(segment.span) | said


def ranking_record(question: Question, ranking: Ranking, match: Matches = None) -> Record:
    asked: Record
    if isinstance(question, Anchor):
        asked = {"anchor": asdict(question.span) | {"id": question.id}}
    else:
        asked = {"query": question.text, "id": question.id}
    targets = [
        _hit_record(hit, match) | {"shares": {channel: round(share, 6) for channel, share in hit.shares.items()}}
        for hit in ranking.hits
    ]
    return asked | {
        "recipe": ranking.recipe.name,
        "weights": ranking.weights,
        "notes": ranking.notes,
        "targets": targets,
    }


def hit_records(question: Question, ranking: Ranking, match: Matches = None) -> list[Record]:
    """Flat, for a table."""
    asked: Record
    if isinstance(question, Anchor):
        asked = {"anchor": question.id} | {f"anchor_{name}": value for name, value in asdict(question.span).items()}
    else:
        asked = {"topic": question.id, "query": question.text}
    return [asked | _hit_record(hit, match) for hit in ranking.hits]


def _hit_record(hit: Hit, match: Matches) -> Record:
    record = {"rank": hit.rank, "score": hit.score} | segment_record(hit.segment) | ({"shot": hit.id} if hit.id else {})
    if match:
        found = match(hit)
        record |= {"jump_in": found.jump_in, "by": found.by, "frame": found.frame, "words": found.words}
    return record


def csv_text(records: Sequence[Mapping[str, object]]) -> str:
    header = list(records[0]) if records else ["rank", "score", "video", "start", "end", "text"]
    return formatted(header, [list(record.values()) for record in records], "csv")
