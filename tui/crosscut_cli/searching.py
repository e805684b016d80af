"""The command `search`."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.judging import Topic
from crosscut.domain.spans import clock
from crosscut_cli import options
from crosscut_cli.cataloguing import Where, narrowed, print_titled_table
from crosscut_cli.output import print_json_list, provenance_file, require_run_writable, say, write_text
from crosscut_cli.recipes import ListsSettings, Settings, adjusted
from crosscut_cli.trec_files import TrecRun, require_run_alone, write_trec_run

if TYPE_CHECKING:
    from collections.abc import Callable

    from crosscut import Collection, Recipe
    from crosscut.domain.hits import Hit, Match, Ranking

app = typer.Typer()


@dataclass(frozen=True)
class Answer:
    """One topic's ranking. `match` finds a hit's jump-in time, and `seconds` is how long the ranking took."""

    topic: Topic
    ranking: "Ranking"
    match: "Callable[[Hit], Match]"
    seconds: float


@app.command(cls=ListsSettings)
def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="What is shown or said.")] = None,
    image: Annotated[Path | None, typer.Option(metavar="FILE", help="Find pictures like this one.")] = None,
    topics: Annotated[Path | None, typer.Option(metavar="FILE", help="Search for each topic of a file.")] = None,
    stored: Annotated[bool, typer.Option("--stored", help="The topics that were saved, imported or judged.")] = False,
    k: Annotated[int | None, typer.Option("-k", min=1, help="Hits for each query: 10, or 1000 for topics.")] = None,
    recipe_name: Annotated[str, typer.Option("--recipe", metavar="NAME", help="How to rank.")] = "default",
    settings: Settings = None,
    where: Where = None,
    shots: Annotated[
        bool | None, typer.Option("--shots/--segments", help="What to rank. A run of topics follows their judgments.")
    ] = None,
    rerank: Annotated[bool, typer.Option("--rerank", help="Rank only each topic's judged spans.")] = False,
    run: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a run; TRECVID's XML if it ends in .xml.")
    ] = None,
    trec: TrecRun = False,
    prefix: Annotated[
        str | None, typer.Option("--topic-prefix", help="Before each topic's id in a TREC run; 1 for NIST's numbers.")
    ] = None,
    team: Annotated[str, typer.Option(help="The participant's id in the XML.")] = "crosscut",
    save: Annotated[str | None, typer.Option(metavar="ID", help="Keep the query as a topic with this id.")] = None,
    assessor: options.AssessorName = None,
    device: options.ScanDevice = "cpu",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Find moments by what is shown or said. Put the whole query in quotes: 'harbour -night "cast off"'."""

    from crosscut.api.import_checks import CheckedImports
    from crosscut.formats.results import csv_text, hit_records, ranking_record
    from crosscut.formats.trecvid import MOST_SHOTS

    if sum(map(bool, (words or image, topics, stored))) != 1 or (save and (topics or stored)):
        raise CrosscutError("give TEXT, --image FILE or both; or else --topics FILE or --stored")
    require_run_alone(trec, run, as_json or as_csv)
    require_run_writable(run)
    collection = options.open_with_progress(folder, device)
    recipe = narrowed(collection, adjusted(collection, recipe_name, settings, "search"), where)
    xml = bool(run and ".xml" in run.name.lower() and not trec)
    if xml and k and k > MOST_SHOTS:
        raise CrosscutError(f"TRECVID's XML takes at most {MOST_SHOTS:,} shots for each topic")
    if rerank and (xml or shots):
        raise CrosscutError("--rerank ranks the judged spans as they are, so it cannot give shots or TRECVID's XML")
    if rerank:
        recipe = replace(recipe, unit="segments")
    elif xml or shots is not None:
        recipe = replace(recipe, unit="shots" if xml or shots else "segments")
    if topics:
        asked = [Topic(id, text) for id, text in CheckedImports(collection).topics(topics).items()]
    elif stored:
        asked = collection.queries.topics()
        if not asked:
            raise CrosscutError("there are no topics yet: `crosscut import topics` or `search --save` makes them")
    else:
        parts = list(words or ())
        if image:
            parts.append(f'image:"{image.absolute()}"')
        text = " ".join(parts)
        _check_pictures(text)
        asked = [collection.save_topic(text, save) if save else collection.queries.topic_for(text)]
    if run and (topics or stored) and shots is None and not (xml or trec or rerank):
        recipe = _in_usual_unit(collection, recipe, asked, stored)
    k = k or (1000 if topics or stored else 10)
    if run and trec:
        write_trec_run(collection, recipe, asked, k, rerank, assessor, run)
        return
    needs_only_ids = bool(run) and recipe.unit == "shots" and not (as_json or as_csv)
    answers = list(_answers(collection, asked, k, recipe, assessor, rerank, needs_only_ids))
    if run:
        has_feedback = any(collection.rankings.marks(topic, recipe, assessor) for topic in asked)
        write_text(_xml_text(answers, team, recipe, has_feedback) if xml else _run_text(answers, prefix, recipe), run)
        if run.is_file():
            write_text(collection.study.provenance(recipe, "search"), provenance_file(run))
    if as_json:
        print_json_list(ranking_record(one.topic, one.ranking, one.match) for one in answers)
    elif as_csv:
        write_text(csv_text([row for one in answers for row in hit_records(one.topic, one.ranking, one.match)]), None)
    elif not run:
        for number, answer in enumerate(answers):
            if number:
                print()
            print(printable(answer.topic.text + (f", by {answer.ranking.basis}" if answer.ranking.weights else "")))
            print_titled_table(
                ["#", "score", "match", "video", "time", "jump in", "says"],
                (_row(answer, h) for h in answer.ranking.hits),
                [hit.span.video for hit in answer.ranking.hits],
                collection.fields.titles(),
            )


def _in_usual_unit(collection: "Collection", recipe: "Recipe", topics: Sequence[Topic], stored: bool) -> "Recipe":
    """Makes a run of topics rank what their judgments can score."""
    from crosscut.api.topic_units import is_scored_by_shots

    if recipe.unit == "shots" or is_scored_by_shots(collection, topics, stored):
        return replace(recipe, unit="shots")
    say("the run ranks segments, to match what `pool` and `compare` use for these topics; --shots ranks shots")
    return recipe


def _check_pictures(query: str) -> None:
    """Refuses a picture that cannot be used before any model is loaded, which takes seconds."""
    from crosscut.text.query_syntax import parse

    if pictures := [part.text for step in parse(query) for part in step.parts if part.picture]:
        from crosscut.models.encoders.loading import check_picture

        for picture in pictures:
            check_picture(Path(os.path.expanduser(picture)))


def _answers(
    collection: "Collection",
    topics: Sequence[Topic],
    k: int,
    recipe: "Recipe",
    assessor: str | None,
    rerank: bool,
    spans_only: bool,
) -> Iterator[Answer]:
    from crosscut.ranking.filters import FILTER_NAMES_NOTHING

    said: set[str] = set()
    for topic in topics:
        began = time.monotonic()
        rank = collection.study.reranked if rerank else partial(collection.links, spans_only=spans_only)
        ranking = next(rank([topic], k=k, recipe=recipe, assessor=assessor))
        notes = list(ranking.notes)
        if rerank and not collection.judgments(topic.id):
            notes = [f"nothing has been judged for {topic.text}, so there is nothing to rerank"]
        elif ranking.weights and not ranking.hits and not any(note.startswith(FILTER_NAMES_NOTHING) for note in notes):
            notes.append(f"nothing was found for {topic.text}")
        for note in notes:
            if note not in said:
                said.add(note)
                say(note)
        match = partial(collection.match, topic, ranking, assessor=assessor)
        yield Answer(topic, ranking, match, time.monotonic() - began)


def _row(answer: Answer, hit: "Hit") -> list[object]:
    match = answer.match(hit)
    found = f"(corrected) {match.words}" if match.corrected else match.words
    if match.written:
        found = f"({match.written.label}) {match.written.text}"
    elif not match.is_spoken and match.frame is not None:
        found = f"(the frame at {clock(match.jump_in)}) {found}".rstrip()
    return [
        hit.rank,
        f"{hit.score:.3f}",
        hit.strength,
        hit.id or hit.span.video,
        hit.span.times,
        clock(match.jump_in),
        found,
    ]


def _run_text(answers: Sequence[Answer], prefix: str | None, recipe: "Recipe") -> str:
    from crosscut.formats.runs import Result, run_lines
    from crosscut.formats.trecvid import qrels_prefix

    if prefix is None:
        prefix = qrels_prefix(one.topic.id for one in answers) if recipe.unit == "shots" else ""
        if prefix:
            first = answers[0].topic.id
            say(f"topic {first} is written {prefix}{first}, as in NIST's qrels; --topic-prefix '' keeps it as it is")
    lines = []
    for one in answers:
        results = [
            Result(h.id, h.score) if h.id else Result(h.span, h.score, one.match(h).jump_in) for h in one.ranking.hits
        ]
        lines += run_lines(prefix + one.topic.id, results, f"crosscut-{recipe.name}")
    return "".join(f"{line}\n" for line in lines)


def _xml_text(answers: Sequence[Answer], team: str, recipe: "Recipe", has_feedback: bool) -> str:
    from crosscut.formats.trecvid import TopicResult, submission_xml

    results = (TopicResult(one.topic.id, one.seconds, [hit.id or "" for hit in one.ranking.hits]) for one in answers)
    return submission_xml(results, printable(team), f"crosscut-{recipe.name}", has_feedback)
