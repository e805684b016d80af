"""The processor time of the commands that handle 100,000 judgments, each beside a baseline from the same run.

The baseline is the released code, if a checkout of it is given and it has the command. Otherwise it is a plain script
that moves the same lines with no checks and no history.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from measuring import THIS_CHECKOUT, cost_of, crosscut_of, heading, row

VIDEOS, MINUTES, JUDGED_FOR_AN_ANCHOR, RUN_DEPTH = 600, 30, 500, 100
_CONNECT = "import csv, json, sqlite3, sys; db = sqlite3.connect(sys.argv[1] + '/plain.sqlite')\n"
_STORE = """
db.execute('CREATE TABLE qrels (query, q0, video, start, end, grade, PRIMARY KEY (query, video, start, end))')
db.executemany('INSERT INTO qrels VALUES (?, ?, ?, ?, ?, ?)', rows)
db.commit()
"""
_PRECISION = """
relevant = set(db.execute("SELECT query, video, start FROM qrels WHERE grade != '0'"))
for path in sys.argv[2:]:
    rows = csv.reader(open(path), delimiter=' ')
    print(sum((row[0], row[2], row[3]) in relevant for row in rows if int(row[5]) <= 10))
"""


@dataclass(frozen=True)
class Task:
    """`command` and `script` are both given the `files`. A task that `starts_empty` first drops the judgments."""

    command: str
    files: tuple[str, ...]
    script: str
    baseline: str
    is_released: bool = True
    starts_empty: bool = False


TASKS = [
    Task(
        "import qrels",
        ("../given.qrels",),
        f"rows = csv.reader(open(sys.argv[2]), delimiter=' '){_STORE}",
        "the csv module into SQLite",
        starts_empty=True,
    ),
    Task(
        "export qrels -o",
        ("out.qrels",),
        "csv.writer(open(sys.argv[2], 'w'), delimiter=' ').writerows(db.execute('SELECT * FROM qrels'))",
        "SQLite into the csv module",
    ),
    Task(
        "export judgments -o",
        ("backup.json",),
        "json.dump(db.execute('SELECT * FROM qrels').fetchall(), open(sys.argv[2], 'w'), indent=1)",
        "SQLite into the json module",
    ),
    Task("compare", ("../one.run", "../two.run"), _PRECISION, "P@10 from a set, with no test"),
    Task("history", (), "db.execute('SELECT count(*) FROM qrels').fetchall()", "counting the rows", is_released=False),
    Task(
        "undo", (), "db.execute('DELETE FROM qrels WHERE rowid'); db.commit()", "deleting the rows", is_released=False
    ),
    Task(
        "import judgments",
        ("backup.json",),
        f"rows = json.load(open(sys.argv[2])){_STORE}",
        "the json module into SQLite",
        starts_empty=True,
    ),
]


def write_files(work: Path, count: int) -> None:
    """Writes qrels whose targets are drawn from 36,000 half minutes, and two runs over the judged ones."""
    chance, qrels, runs = random.Random(0), [], {"one": list[str](), "two": list[str]()}
    for anchor in range(count // JUDGED_FOR_AN_ANCHOR):
        targets = []
        for number in chance.sample(range(VIDEOS * MINUTES * 2), JUDGED_FOR_AN_ANCHOR):
            video, half = divmod(number, MINUTES * 2)
            start, end = (f"{edge // 2}.{edge % 2 * 30:02}" for edge in (half, half + 1))
            targets.append(f"v{anchor:04}@60-90 Q0 v{video:04} {start} {end}")
        qrels += [f"{target} {chance.randint(0, 2)}\n" for target in targets]
        for name, lines in runs.items():
            ranked = enumerate(chance.sample(targets, RUN_DEPTH), 1)
            lines += [f"{target} {rank} {1 / rank:.4f} {name}\n" for rank, target in ranked]
    (work / "given.qrels").write_text("".join(qrels))
    for name, lines in runs.items():
        (work / f"{name}.run").write_text("".join(lines))


def write_features(path: Path) -> None:
    """Writes a segment for each three minutes. With no pictures, no network has to be trained."""
    videos, starts = np.divmod(np.arange(0, VIDEOS * MINUTES * 60, 180), MINUTES * 60)
    speech = np.random.default_rng(0).standard_normal((len(starts), 8), np.float32)
    names = [f"v{video:04}" for video in videos]
    np.savez(path, video=names, start=starts, end=starts + 180, speech=speech, visual=np.zeros_like(speech))


def processor_seconds(task: Task, folder: Path, checkout: Path | None) -> float:
    """Runs a task with the code in `checkout`, or else with the plain script, on the data in `folder`."""
    data, files = folder / "data", [str(folder / file) for file in task.files]
    if task.starts_empty:
        shutil.rmtree(data, ignore_errors=True)
        shutil.copytree(folder / "empty", data)
    for output in files if task.command.endswith("-o") else ():
        Path(output).unlink(missing_ok=True)
    if checkout:
        return cost_of([*crosscut_of(checkout), *task.command.split(), *files, "-c", str(data)]).processor_seconds
    return cost_of([sys.executable, "-c", _CONNECT + task.script, str(data), *files]).processor_seconds


def measure(work: Path, released: Path | None) -> list[tuple[float, float]]:
    """Returns our time and the baseline's, for each task."""
    times = []
    for task in TASKS:
        ours = processor_seconds(task, work / "ours", THIS_CHECKOUT)
        baseline = processor_seconds(task, work / "plain", None)
        if released and task.is_released:
            baseline = processor_seconds(task, work / "released", released)
        times.append((ours, baseline))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, nargs="?", help="a checkout of the released code")
    parser.add_argument("--judgments", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3, help="the median is printed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_files(work, arguments.judgments)
        write_features(features := work / "features.npz")
        (work / "plain" / "empty").mkdir(parents=True)
        for name, checkout in (("ours", THIS_CHECKOUT), ("released", arguments.released)):
            if checkout:
                cost_of([*crosscut_of(checkout), "import", "features", str(features), "-c", str(work / name / "empty")])
        rounds = [measure(work, arguments.released) for _ in range(arguments.repeats)]
    heading()
    for task, *times in zip(TASKS, *rounds, strict=True):
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        baseline = "the released code" if arguments.released and task.is_released else task.baseline
        row(f"`{task.command.removesuffix(' -o')}`, {arguments.judgments:,} judgments", ours, theirs, "CPU s", baseline)


if __name__ == "__main__":
    main()
