"""Small benchmark files, and views of what people made, for the tests of the history and the backup."""

import json

from crosscut import Collection, Progress, Span

TARGETS = [Span("b", 60 * i, 60 * i + 30) for i in range(6)]


class Notes(Progress):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"


def empty(folder):
    collection = Collection(folder, progress=Notes())
    collection.storage.create()
    return collection


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def anchors_file(path, **minutes):
    """Each anchor is the first half of a minute of the video `a`."""
    anchors = (
        f"<anchor><anchorId>{id}</anchorId><video>a</video><startTime>{m}.00</startTime><endTime>{m}.30</endTime></anchor>"
        for id, m in minutes.items()
    )
    return write(path, ["<anchors>", *anchors, "</anchors>"])


def qrels_file(path, **grades):
    """Each query's grades for the first of `TARGETS`."""
    return write(path, (f"{id} Q0 b {m}.00 {m}.30 {g}" for id, own in grades.items() for m, g in enumerate(own)))


def run_file(path, **minutes):
    lines = (f"{id} Q0 b {m}.00 {m}.30 {r} {1 / r} theirs" for id, own in minutes.items() for r, m in enumerate(own, 1))
    return write(path, lines)


def grades(collection):
    """By assessor, query and the target's number in `TARGETS`."""
    held = [one for one in collection.judgments() if one.grade is not None]
    return {(one.assessor, one.query, TARGETS.index(one.target)): one.grade for one in held}


def state(collection):
    """All that people made, in its order, without the history of changes."""
    archive = json.loads(collection.exchange.export_judgments())
    del archive["changes"]
    return json.dumps(archive)


def backup(collection, path):
    path.write_text(collection.exchange.export_judgments())
    return path


def benchmark(folder):
    """A collection with two anchors, two topics, a run, a pool, a recipe, and grades by ann and bob."""
    from crosscut import Recipe
    from crosscut.base import serial
    from crosscut.formats.backup import Pool

    collection = empty(folder / "collection")
    collection.exchange.import_anchors(anchors_file(folder / "anchors.xml", a1=1, a2=2))
    collection.exchange.import_topics(write(folder / "topics.tsv", ["t1\ta lemon", "t2\ta violin"]))
    collection.exchange.import_qrels(qrels_file(folder / "ann.txt", a1=[1, 0], a2=[1], t1=[2]), "ann")
    collection.exchange.import_run(run_file(folder / "theirs.run", a1=[0, 1], a2=[1, 2]))
    collection.recipes.save(Recipe("wordy", weights={"speech": 2}))
    pool = Pool({"a1": TARGETS[:2], "a2": TARGETS[1:3], "t1": TARGETS[:1]}, ("theirs", "wordy"), 2)
    collection.storage.user_data.pools.put("first", serial.dump(pool).decode())
    a1 = collection.queries.anchors()[0]
    collection.assessor("bob").judge(a1, TARGETS[0], 2)
    collection.assessor("bob").mark(a1, TARGETS[1], True)
    return collection


def apply_plan(collection, verb, *arguments, **options):
    return collection.history.apply(getattr(collection.history, f"plan_{verb}")(*arguments, **options))


def names(collection, kind):
    return [item.name for item in collection.history.items(kind)]
