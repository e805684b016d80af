"""Adds to the output of `link` the sentence and the frame that matched each target."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from crosscut.domain.judging import Anchor
from crosscut.domain.quotes import CrossMatch
from crosscut_cli.output import print_table

if TYPE_CHECKING:
    from crosscut import Collection
    from crosscut.domain.hits import Hit, Ranking

# Each match is listed under the side that says its sentence: "anchor" or "target". The other side shows the frame.
Matches = dict[str, CrossMatch]
FindMatches = Callable[["Ranking", "Hit"], Matches]
_COLUMNS = ("said_by", "sentence", "sentence_start", "sentence_end", "frame_start", "frame_end")


def cross_matches(collection: "Collection", ranking: "Ranking", hit: "Hit") -> Matches:
    """Returns the matches, best first. A modality that the recipe hides did not match anything."""
    explanation, hidden = collection.explain(ranking, hit), ranking.recipe.hide
    sides = {
        "anchor": None if hidden == "speech" else explanation.said_to_shown,
        "target": None if hidden == "visual" else explanation.shown_to_said,
    }
    found = {side: match for side, match in sides.items() if match}
    return dict(sorted(found.items(), key=lambda item: -item[1].similarity))


def explained_ranking(anchor: Anchor, ranking: "Ranking", matched: FindMatches | None) -> dict[str, Any]:
    from crosscut.formats.results import ranking_record

    record: dict[str, Any] = ranking_record(anchor, ranking)
    if matched:
        for target, hit in zip(record["targets"], ranking.hits, strict=True):
            target["matched"] = [_record(*one) for one in matched(ranking, hit).items()]
    return record


def explained_hits(anchor: Anchor, ranking: "Ranking", matched: FindMatches | None) -> list[dict[str, object]]:
    """A row of a table has room only for the better match."""
    from crosscut.formats.results import hit_records

    records = hit_records(anchor, ranking)
    if matched:
        for record, hit in zip(records, ranking.hits, strict=True):
            record.update(dict.fromkeys(_COLUMNS))
            if best := next(iter(matched(ranking, hit).items()), None):
                side, match = best
                sentence, frame = match.sentence, match.frame
                values = side, sentence.text, sentence.start, sentence.end, frame.start, frame.end
                record.update(zip(_COLUMNS, values, strict=True))
    return records


def print_matches(ranking: "Ranking", matched: FindMatches) -> None:
    rows = []
    for hit in ranking.hits:
        if best := next(iter(matched(ranking, hit).items()), None):
            side, match = best
            shown = f"{'target' if side == 'anchor' else 'anchor'} {match.frame.times}"
            rows.append(
                (hit.rank, f"{match.similarity:.3f}", shown, f"{side} {match.sentence.times}", match.sentence.text)
            )
    if rows:
        print("\nthe frame and the sentence that fit each other best")
        print_table(["#", "fit", "frame", "sentence", "says"], rows)


def _record(side: str, match: CrossMatch) -> dict[str, object]:
    return {
        "said_by": side,
        "sentence": asdict(match.sentence),
        "frame": asdict(match.frame),
        "score": round(match.similarity, 6),
    }
