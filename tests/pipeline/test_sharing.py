"""Several people and one writer in a collection."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from crosscut import Collection, CrosscutError, Progress, Span
from material import copy_samples

GROUP = 61_000
ASSESSOR = f"""
import os, sys
from crosscut import Collection, Span

folder, account = sys.argv[1], int(sys.argv[2])
with Collection(folder) as collection:  # loads the code, which another account may not be able to read
    collection.link(Span("fruit_orchard", 0, 20))
if os.getuid() == 0:
    os.setgroups([{GROUP}]), os.setgid(account), os.setuid(account)
os.umask(0o077)
collection = Collection(folder)
print("ready", flush=True)
for line in sys.stdin:
    for number in range(int(line), int(line) + 100):
        collection.assessor(f"user{{account}}").judge(Span("fruit_orchard", 0, 20), Span("v", number, 999), number % 3)
        assert number % 20 or collection.link(Span("fruit_orchard", 0, 20)).hits
    print("done", flush=True)
"""


def modes(root):
    return {stat.filemode(path.stat().st_mode) for path in (root, *root.rglob("*"))}


def test_a_collection_is_private_until_it_is_shared(archive):
    root = archive.collection.folder.root
    assert modes(root) == {"drwx------", "-rw-------"}
    copy_samples(archive.videos, "fruit_slideshow")
    archive.ingest(shared=True)
    archive.collection.train(seed=1)
    assert modes(root) == {"drwxrws---", "-rw-rw----"}


def test_a_second_writer_is_told_who_holds_the_lock(stored, cli):
    with stored.storage.writing("ingest"):
        said = cli("train", "-c", stored.folder.root, status=2).err
        cli("link", "fruit_orchard", 0, 20, "-c", stored.folder.root)
    assert "being changed by" in said and f"(ingest, process {os.getpid()}, since" in said


class Overlap(Progress):
    """Sets the assessors going as each stage of the ingest begins."""

    def __init__(self, assessors):
        self.assessors, self.batches = assessors, list(range(0, 500, 100))

    def begin(self, stage, total=None):
        if self.batches and stage in ("identifying files", "analysing", "cutting", "writing vectors", "indexing"):
            line = f"{self.batches.pop()}\n"
            for assessor in self.assessors:
                assessor.stdin.write(line)


def test_two_assessors_lose_none_of_a_thousand_judgments_during_an_ingest(archive):
    """Run as root, they are two other Unix accounts."""
    archive.collection.close()
    with tempfile.TemporaryDirectory() as place:
        Path(place).chmod(0o755)
        root = Path(shutil.move(archive.collection.folder.root, place))
        if os.getuid() == 0:
            os.chown(root, -1, GROUP)
        Collection(root).ingest(archive.videos, shared=True)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        assessors = [subprocess.Popen([sys.executable, "-c", ASSESSOR, root, n], **pipes) for n in ("61001", "61002")]
        assert [assessor.stdout.readline() for assessor in assessors] == ["ready\n"] * 2

        copy_samples(archive.videos, "vehicles_cars", "birds_coast", "music_brass")
        collection = Collection(root, progress=Overlap(assessors))
        assert len(collection.ingest(archive.videos).added) == 3
        assert [assessor.communicate()[0] for assessor in assessors] == ["done\n" * 5] * 2
        assert {(one.assessor, one.target, one.grade) for one in collection.judgments()} == {
            (name, Span("v", number, 999), number % 3) for name in ("user61001", "user61002") for number in range(500)
        }


def test_a_name_that_could_drive_the_terminal_is_refused(stored):
    with pytest.raises(CrosscutError, match="cannot be an assessor's name"):
        stored.assessor("a\x1b[2J")
