"""A dry run says what the real run then does."""

import random
import shutil
from itertools import count

import pytest
from file_changes import contents, remux

from material import TINY_WHISPER
from synthetic_media import Video, scene, write_media

CHANGES = ["add", "move", "copy", "replace", "retag", "delete", "spoil", "transcribe", "untranscribe", "remove", "undo"]


class Churn:
    """Changes a folder of small videos of one length, as people do."""

    def __init__(self, archive, seed):
        self.archive, self.draw, self.numbers = archive, random.Random(seed), count()
        self.earlier = []

    def new_path(self):
        return self.archive.videos / f"v{next(self.numbers)}.mp4"

    def record(self, path):
        write_media(path, Video([(1, scene(next(self.numbers))) for _ in range(2)]))

    def change(self, kind):
        paths = [path for path in sorted(self.archive.videos.glob("*.mp4")) if path.stat().st_size]
        path = self.draw.choice(paths)
        if kind in ("replace", "retag", "spoil"):
            self.earlier.append((path, path.read_bytes()))
        if kind == "add" or len(paths) < 3:
            self.record(self.new_path())
        elif kind == "move":
            path.rename(self.new_path())
        elif kind == "copy":
            shutil.copy(path, self.new_path())
        elif kind == "replace":
            self.record(path)
        elif kind == "retag":
            remux(path, title=str(next(self.numbers)))
        elif kind == "delete":
            path.unlink()
        elif kind == "spoil":
            path.write_bytes(b"")
        elif kind == "transcribe":
            path.with_suffix(".srt").write_text(f"1\n00:00:00,000 --> 00:00:01,500\nTake {next(self.numbers)}.\n")
        elif kind == "untranscribe":
            for transcript in sorted(self.archive.videos.glob("*.srt"))[:1]:
                transcript.unlink()
        elif kind == "remove":
            self.archive.collection.remove([self.draw.choice(self.archive.collection.models.get().names)])
        elif self.earlier:
            path, data = self.earlier.pop()
            path.write_bytes(data)


@pytest.mark.parametrize("seed", range(2))
def test_the_dry_run_and_the_real_run_agree(empty, seed):
    churn, collection, seen = Churn(empty, seed), empty.collection, set()
    for _ in range(5):
        churn.record(churn.new_path())
    changes = churn.draw.sample(CHANGES * 3, len(CHANGES) * 3)
    for turn, kinds in enumerate([[], *(changes[first : first + 3] for first in range(0, len(changes), 3))]):
        for kind in kinds:
            churn.change(kind)
        restore, stored = turn % 4 == 3, contents(collection.folder.root)
        steps = collection.writer.plan(empty.videos, recogniser=TINY_WHISPER, restore=restore)
        assert contents(collection.folder.root) == stored
        before = collection.storage.catalog.files() if turn else {}
        report = empty.ingest(restore=restore)
        after = collection.storage.catalog.files()

        paths = {action: [] for action in ("analyse", "update", "relink", "keep", "skip", "fail")}
        for step in steps:
            paths[step.action].append(step.path)
        names = {action: {after[path].video for path in found if path in after} for action, found in paths.items()}
        assert (names["analyse"], len(paths["analyse"])) == (set(report.added), len(report.added)), kinds
        assert (names["update"], len(paths["update"])) == (set(report.updated), len(report.updated)), kinds
        assert (names["keep"] | names["relink"]) - names["analyse"] - names["update"] == set(report.unchanged), kinds
        assert names["skip"] == set(report.removed) and set(paths["fail"]) == {path for path, _ in report.failed}
        assert [path for path in paths["skip"] if path not in after] == report.other
        assert all(before[path].video == after[path].video for path in paths["keep"])
        assert all(path not in before or before[path].video != after[path].video for path in paths["relink"])
        seen |= {step.action for step in steps}
    assert len(seen) == 6


def test_a_dry_run_knows_that_another_recogniser_changes_only_what_it_would_hear(archive):
    write_media(archive.videos / "silent.mp4", Video([(2, scene(1))]))
    archive.ingest()
    steps = archive.collection.writer.plan(archive.videos, recogniser="openai/whisper-base")
    assert [step.action for step in steps] == ["update"] * 3 + ["keep"]
    assert archive.recorder.notes[-1] == "openai/whisper-base listens again to 3 videos"
