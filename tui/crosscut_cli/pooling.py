"""The commands `pool` and `standing`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut_cli import options
from crosscut_cli.output import print_json, say

if TYPE_CHECKING:
    from crosscut import Collection
    from crosscut.domain.judging import Question
    from crosscut.evaluation.deciding import Standing

app = typer.Typer()


@app.command()
def pool(
    sources: options.Sources,
    depth: Annotated[int, typer.Option(min=1, help="Targets from each source for each anchor.")] = 10,
    name: Annotated[str, typer.Option(help="A pool of this name is added to.")] = "pool",
    everything: Annotated[bool, typer.Option("--all", help="Every segment is an anchor.")] = False,
    topics: Annotated[bool, typer.Option("--topics", help="Only the topics, not the anchors.")] = False,
    decide: Annotated[
        bool, typer.Option("--decide", help="Offer first the targets that decide between the two sources.")
    ] = False,
    assessor: options.AssessorName = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Pool the top targets of recipes and runs, to judge blind."""
    collection = options.reading(folder)
    questions = _chosen_questions(collection, everything, topics)
    made = collection.study.make_pool(name, sources, depth, questions, assessor, decide=decide)
    if as_json:
        print_json(asdict(made))
    size = counted(sum(map(len, made.targets.values())), "target")
    pooled_topics = sum(topic.id in made.targets for topic in collection.queries.topics())
    counts = {"anchor": len(made.targets) - pooled_topics, "topic": pooled_topics}
    queries = " and ".join(counted(count, noun) for noun, count in counts.items() if count) or "0 anchors"
    say(f"{name} has {size} for {queries}: `crosscut explore --pool {name}` judges it")

    queue = collection.study.pool_queue(name, assessor)
    if queue.twins:
        say(f"{counted(queue.twins, 'target')} will inherit the grade of a nearly equal one, and will not be offered")
    if found := queue.standing():
        say(
            f"the {counted(found.contested, 'target')} on which {' and '.join(found.systems)} differ are offered "
            f"first: `crosscut standing {name}` says which is ahead"
        )
    elif len(made.sources) == 2:
        say("if you only want to know which of the two is ahead, --decide needs fewer judgments")


@app.command()
def standing(
    name: Annotated[str, typer.Argument(metavar="[POOL]", help="A pool that was made with --decide.")] = "pool",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Which of a pool's two sources is ahead, and whether more judging could change that."""
    found = options.reading(folder).study.standing(name)
    if as_json:
        print_json(asdict(found))
        return
    first, second = found.systems
    if found.lowest == found.highest:
        difference = f"is {found.lowest:+.4f}"
    else:
        difference = f"will end between {found.lowest:+.4f} and {found.highest:+.4f}, whatever the other grades are"
    unsure = f", and {found.unsure:,} only an unsure one" if found.unsure else ""
    print(printable(_conclusion(found)))
    print(printable(f"mean {found.measure} of {first} less that of {second} {difference}"))
    print(f"they differ on {counted(found.contested, 'target')}, of which {found.ungraded:,} have no grade{unsure}")


def _conclusion(found: "Standing") -> str:
    if found.state == "open":
        return "open: it is too early to say which is ahead"
    if found.state == "likely":
        return f"likely: {found.leader} is probably ahead, going by a sample; the rest could still change that"
    if found.leader:
        return f"settled: {found.leader} is ahead, and the rest cannot change that"
    return "settled: they tie, and the rest cannot change that"


def _chosen_questions(collection: "Collection", everything: bool, topics: bool) -> "list[Question] | None":
    """None leaves the choice to `make_pool`."""
    if everything and topics:
        raise CrosscutError("give --all or --topics, not both")
    if everything:
        return list(collection.queries.segment_anchors())
    if topics and not collection.queries.topics():
        raise CrosscutError("there are no topics yet: `crosscut import topics` or `search --save` makes them")
    return list(collection.queries.topics()) if topics else None
