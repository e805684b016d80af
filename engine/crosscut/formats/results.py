"""Converts segments and rankings to JSON records and to CSV."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

from crosscut.domain.hits import Hit, Match, Ranking
from crosscut.domain.judging import Anchor, Question
from crosscut.domain.segments import Segment
from crosscut.formats.table_writing import formatted

Record = dict[str, object]
FindMatch = Callable[[Hit], Match] | None


def segment_record(segment: Segment) -> Record:
    content = {
        "text": segment.text,
        "speech": segment.speech,
        "visual": segment.visual,
        "origin": segment.origin,
    }
    return asdict(segment.span) | content


def ranking_record(question: Question, ranking: Ranking, match: FindMatch = None) -> Record:
    """Return one nested record for a whole ranking. With `match`, each target also says where and how it matched."""
    question_fields: Record
    if isinstance(question, Anchor):
        question_fields = {"anchor": asdict(question.span) | {"id": question.id}}
    else:
        question_fields = {"query": question.text, "id": question.id}
    targets = [
        _hit_record(hit, match) | {"shares": {channel: round(share, 6) for channel, share in hit.shares.items()}}
        for hit in ranking.hits
    ]
    return question_fields | {
        "recipe": ranking.recipe.name,
        "weights": ranking.weights,
        "notes": ranking.notes,
        "targets": targets,
    }


def hit_records(question: Question, ranking: Ranking, match: FindMatch = None) -> list[Record]:
    """Return one flat record for each hit, as rows for a table."""
    question_fields: Record
    if isinstance(question, Anchor):
        span = {f"anchor_{name}": value for name, value in asdict(question.span).items()}
        question_fields = {"anchor": question.id} | span
    else:
        question_fields = {"topic": question.id, "query": question.text}
    return [question_fields | _flat(_hit_record(hit, match)) for hit in ranking.hits]


def _hit_record(hit: Hit, match: FindMatch) -> Record:
    record = {"rank": hit.rank, "score": hit.score} | segment_record(hit.segment)
    if hit.id:
        record["shot"] = hit.id
    if match:
        found = match(hit)
        record |= {"jump_in": found.jump_in, "by": found.by, "frame": found.frame, "words": found.words}
        record["quote"] = found.quote and asdict(found.quote) | ({"corrected": True} if found.corrected else {})
        record["written"] = found.written and asdict(found.written)
    return record | {"strength": hit.strength}


def _flat(record: Record) -> Record:
    """The quotation's text is in `words` already, so only its times need columns. Written text has its own."""
    if "quote" not in record:
        return record
    times = quote if isinstance(quote := record.pop("quote"), dict) else {}
    written = text if isinstance(text := record.pop("written"), dict) else {}
    record |= {"quote_start": times.get("start"), "quote_end": times.get("end")}
    return record | {f"written_{name}": value for name, value in written.items()}


def csv_text(records: Sequence[Mapping[str, object]]) -> str:
    """A column that only some records have is empty in the others."""
    names = list(dict.fromkeys(name for record in records for name in record))
    header = names or ["rank", "score", "video", "start", "end", "text"]
    return formatted(header, [[record.get(name) for name in header] for record in records], "csv")
