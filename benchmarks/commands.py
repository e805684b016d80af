"""Times whole commands and Python calls at the paper's size, each beside the same on a small collection.

They run once each, in this order, on copies of the synthetic collections of archive.py. Commands that train a model or
read media are timed by training.py and ingest.py.
"""

import argparse
import csv
import shlex
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from archive import SMALL, Archives, parsed, real_rows
from crosscut import Collection
from measuring import crosscut, heading, row, seconds_of
from synthetic import features_like

_JUDGED_ANCHORS = 30
_ANCHOR = "v00007 0 37.5"
_WHERE = "--where 'series=series7 date>=2010'"
COMMANDS = (
    "status",
    "segments v00007",
    "segments --json",
    "doctor",
    f"link {_ANCHOR}",
    f"link {_ANCHOR} --recipe concat",
    f"link {_ANCHOR} -k 1000 --no-explain",
    f"expand {_ANCHOR}",
    "search 'stir the sauce'",
    "search 'stir the sauce' --recipe keywords",
    "search '\"the pan\" onions'",
    "search 'cut a lemon -> pour the juice'",
    "search 'stir the sauce' --set unit=shots -k 1000",
    "mentions lemon",
    "mentions lemon --count",
    "import catalogue catalogue.csv",
    f"link {_ANCHOR} {_WHERE}",
    f"search 'stir the sauce' {_WHERE}",
    f"mentions lemon {_WHERE}",
    "import qrels judged.qrels",
    "list anchors",
    "link --stored --run mine.run",
    "eval judged.qrels mine.run",
    "import run mine.run --name theirs",
    "compare default theirs",
    "compare default concat keywords",
    "ranks theirs",
    "sweep keywords 0 1 2",
    "recipe fit fitted",
    "pool default keywords --decide",
    "standing pool",
    "agreement",
    "export qrels",
    "export judgments -o backup.json",
    "study save idea default concat",
    "rename run theirs baseline",
    "delete run baseline",
    "history",
    "undo",
    f"select add {_ANCHOR}",
    "select list",
    "export selects -o log.csv",
    "export transcript v00007 -o talk.srt",
    "correct the teh --video v00007",
    "undo",
    "import features more.npz",
    "import vectors vectors.npz --name mine",
    f"link {_ANCHOR} --set mine=1",
    "import labels labels.csv",
)


def write_inputs(collection: Collection, archives: Archives, folder: Path) -> None:
    """The files that the commands import. The catalogue, the labels and the vectors cover the whole collection."""
    model, random = collection.models.get(), np.random.default_rng(0)
    with (folder / "catalogue.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["File", "Title", "Series", "Date", "Description"])
        for number, name in enumerate(model.names):
            words = [f"word{one}" for one in random.zipf(1.3, 45) % 30_000]
            day = f"{random.integers(1990, 2025)}-01-01"
            writer.writerow([f"{name}.mp4", " ".join(words[:5]), f"series{number % 40}", day, " ".join(words[5:])])
    (folder / "labels.csv").write_text("video,label\n" + "".join(f"{n},l{random.integers(90)}\n" for n in model.names))
    times = {edge: model.table[edge] for edge in ("start", "end")}
    vectors = random.standard_normal((len(model), 64), np.float32)
    np.savez(folder / "vectors.npz", video=np.array(model.names)[model.videos], vectors=vectors, **times)
    np.savez(folder / "more.npz", **features_like(real_rows(archives.real_file), 207, 1, "more", long_texts=True))
    assessor = collection.assessor("first")
    with collection.storage.user_data.database.transaction():
        for anchor in map(model.span, random.choice(len(model), _JUDGED_ANCHORS, replace=False)):
            for hit in collection.link(anchor, 20).hits:
                assessor.judge(anchor, hit.span, int(random.integers(3)))
    subprocess.run(crosscut("export", "qrels", "-o", folder / "judged.qrels", "-c", collection.folder.root), check=True)


def python_calls(collection: Collection, text: str) -> Iterator[tuple[str, Callable[[], object]]]:
    anchor = collection.queries.span(*_ANCHOR.split())
    yield "the first `link`", lambda: collection.link(anchor)
    links = collection.link(other := collection.queries.span("v00009", 0, 37.5))
    yield "`link`", lambda: collection.link(collection.queries.span("v00011", 0, 37.5))
    yield "`explain`", lambda: collection.explain(links, links.hits[0])
    yield "`expand`", lambda: collection.expand(other)
    yield "`describe`", lambda: collection.describe(other)
    yield "`segments` of a video", lambda: list(collection.segments("v00009"))
    yield "`status`", collection.status
    yield "`mentions`", lambda: list(collection.mentions("lemon"))
    found = collection.search("stir the sauce")
    yield "`search`", lambda: collection.search(text)
    yield "`match`", lambda: collection.match("stir the sauce", found, found.hits[0])
    yield "`judge`", lambda: collection.assessor("first").judge(other, links.hits[0].span, 2)
    yield "`judgments`", collection.judgments
    yield "`segment_anchors`", collection.queries.segment_anchors


def times(archives: Archives, segments: int, only: str) -> dict[tuple[int, str], float]:
    found = {}
    with archives.copy(segments) as folder:

        def run(command: str) -> None:
            arguments = [*shlex.split(command), *([] if command.startswith("eval") else ["-c", folder])]
            done = subprocess.run(crosscut(*arguments), cwd=folder.parent, capture_output=True)
            assert done.returncode == 0, (command, done.stderr.decode())

        with Collection(folder) as collection:
            write_inputs(collection, archives, folder.parent)
        with Collection(folder) as collection:
            for name, call in python_calls(collection, archives.texts(1)[0]) if only != "commands" else ():
                found[len(found), f"Python: {name}"] = seconds_of(call)
        if only != "python":
            run("search 'load the encoders'")
            for command in COMMANDS:
                found[len(found), f"`{command}`"] = seconds_of(lambda command=command: run(command))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["commands", "python"])
    with parsed(parser) as (options, archives):
        small, large = (times(archives, size, options.only) for size in (SMALL, options.segments))
        heading()
        for (number, name), seconds in large.items():
            row(name, seconds, small[number, name], "s", f"on {SMALL:,} segments")


if __name__ == "__main__":
    main()
