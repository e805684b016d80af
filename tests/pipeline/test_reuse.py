"""`reuse` on ingested videos: the command, resuming, upkeep and folding."""

import numpy as np
import pytest

from crosscut import Progress, Recipe, Span
from crosscut.index.reuse.graph import PointGraph, videos_of
from crosscut.pipeline.recovery import read_only_session
from crosscut.pipeline.reuse_upkeep import check_reuse
from crosscut.store.fingerprints import Fingerprints
from crosscut.store.lock import writer_lock
from crosscut.store.reuse_store import ReuseStore, reuse_folder
from crosscut.store.stages import Stages
from moving_footage import altered, collection_with_reuse, shot, write_footage

FOLD = Recipe(fold_reuse=True)
PAIRS = [("archive", 4, 10, "bulletin", 3, 9), ("archive", 4, 10, "review", 5, 11), ("bulletin", 3, 9, "review", 5, 11)]


@pytest.fixture
def reused(tmp_path_factory, tmp_path):
    with collection_with_reuse(tmp_path_factory, tmp_path / "reused") as collection:
        yield collection


def places(pairs):
    return [(one.a.video, one.a.start, one.a.end, one.b.video, one.b.start, one.b.end) for one in pairs]


def about(pairs):
    return [pytest.approx(pair, abs=0.75) for pair in pairs]


def test_the_command_lists_each_pair_once_and_a_video_has_its_own_first(reused, cli):
    listed = cli("reuse", "--json", "-c", reused.folder.root)
    assert [(*one["a"].values(), *one["b"].values()) for one in listed] == about(PAIRS)
    assert all(list(one) == ["a", "b", "score"] and list(one["a"]) == ["video", "start", "end"] for one in listed)
    table = cli("reuse", "review", "-c", reused.folder.root).out.splitlines()
    assert [line.split()[:4] for line in table[1:]] == [
        ["review", "0:05-0:11", "archive", "0:04-0:10"],
        ["review", "0:05-0:11", "bulletin", "0:03-0:09"],
    ]
    assert cli("reuse", "weather", "--json", "-c", reused.folder.root) == []
    assert cli("reuse", "--csv", "-c", reused.folder.root).out.splitlines()[1].startswith('"archive",')
    assert "wether" in cli("reuse", "wether", "-c", reused.folder.root, status=2).err


def test_listing_what_is_known_needs_no_lock_and_a_new_video_is_compared_alone(reused, tmp_path):
    assert reused.reuse.update().compared == ["archive", "bulletin", "review", "weather"]
    with writer_lock(reused.folder, "test"):
        assert places(reused.reuse.find()) == about(PAIRS)
    reused.ingest(write_footage(tmp_path / "more" / "advert.mp4", altered(shot(9, 8)[16:56])))
    assert "not looked at 1 video" in " ".join(reused.link(Span("archive", 0, 12), 5, FOLD).notes)
    assert reused.reuse.update().compared == ["advert"]
    assert places(reused.reuse.pairs()) == about([("advert", 0, 5, "weather", 2, 7), *PAIRS])


def test_a_video_that_has_been_compared_is_listed_without_the_graph(reused, monkeypatch):
    reused.reuse.update()
    monkeypatch.delattr("crosscut.pipeline.reuse_upkeep.PointGraph")
    assert [pair.b.video for pair in reused.reuse.find("review")] == ["archive", "bulletin"]


class StopsAt(Progress):
    def __init__(self, stage, video):
        self.wanted, self.stage = (stage, video), ""

    def begin(self, stage, total=None):
        self.stage = stage

    def advance_to(self, done, detail=""):
        if (self.stage, detail) == self.wanted:
            raise KeyboardInterrupt


def test_missing_fingerprints_are_made_from_the_files_and_a_stopped_run_resumes(reused):
    files = sorted(reused.folder.analysis.glob("*/fingerprints-*"))
    before = [Fingerprints(Stages(reused.folder, file.parent.name)).read(0, 60).tobytes() for file in files]
    for file in files:
        file.unlink()
    for stage in ("fingerprinting", "comparing"):
        reused.storage.progress = StopsAt(stage, "review")
        with pytest.raises(KeyboardInterrupt):
            reused.reuse.update()
    assert [Fingerprints(Stages(reused.folder, file.parent.name)).read(0, 60).tobytes() for file in files] == before
    reused.storage.progress = Progress()
    assert reused.reuse.update().compared == ["review", "weather"]
    assert places(reused.reuse.pairs()) == about(PAIRS)


def test_listing_what_is_stored_says_what_has_not_been_compared(reused, cli):
    assert "4 videos not compared yet" in cli("reuse", "--stored", "-c", reused.folder.root).err
    reused.reuse.update()
    assert "not compared" not in cli("reuse", "--stored", "-c", reused.folder.root).err


def test_an_older_collection_whose_files_are_offline_is_told_which(stored, cli):
    printed = cli("reuse", "-c", stored.folder.root)
    (line,) = (line for line in printed.err.splitlines() if line.startswith("could not look at"))
    with_pictures = [entry.name for entry in stored.videos.entries() if entry.pictures]
    assert with_pictures and all(name in line for name in with_pictures) and "crosscut relink" in line


def test_removing_a_video_erases_it_from_the_pairs_and_the_graph(reused):
    reused.reuse.update()
    with ReuseStore(reused.folder) as store:
        number = next(video.number for video in store.videos() if video.name == "archive")
        graph = PointGraph(store.graph_file())._graph
    labels = np.array(graph.get_ids_list())
    vectors = graph.get_items(labels[videos_of(labels) == number])
    assert len(vectors)
    reused.remove(["archive"])
    assert places(reused.reuse.pairs()) == about(PAIRS[2:])
    left = b"".join(path.read_bytes() for path in reuse_folder(reused.folder).iterdir())
    assert b"archive" not in left and not any(vector.tobytes() in left for vector in vectors)
    assert reused.reuse.update().compared == []


def test_a_video_whose_bytes_change_is_compared_again(reused, tmp_path):
    path = write_footage(tmp_path / "more" / "advert.mp4", shot(9, 6))
    reused.ingest(path)
    assert len(reused.reuse.find("advert")) == 1
    reused.ingest(write_footage(path, shot(9, 6), options={"movflags": "faststart"}))
    assert reused.reuse.pairs("weather") == []
    assert reused.reuse.update().compared == ["advert"]
    assert len(reused.reuse.find("weather")) == 1


@pytest.mark.parametrize("pattern", ["reuse/*.sqlite", "reuse/*.hnsw", "analysis/*/fingerprints-*"])
def test_doctor_finds_damage_and_after_its_fix_reuse_makes_it_again(reused, pattern):
    reused.reuse.update()
    damaged = min(reused.folder.root.glob(pattern))
    damaged.write_bytes(b"x" * 1024 + damaged.read_bytes()[1024:-40])

    def problems():
        with read_only_session(reused.folder, Progress()) as session:
            return [finding for finding in check_reuse(session) if finding.fix]

    (problem,) = problems()
    assert damaged.name in problem.message and "doctor --fix" in problem.fix
    reused.repair()
    assert not problems()
    assert places(reused.reuse.find()) == about(PAIRS)


def test_folding_leaves_out_repeats_of_the_anchor_and_of_better_targets(reused):
    def videos(anchor, k, recipe):
        return [hit.span.video for hit in reused.link(anchor, k, recipe).hits]

    archive, weather = Span("archive", 0, 12), Span("weather", 0, 12)
    assert "run `crosscut reuse`" in " ".join(reused.link(archive, 5, FOLD).notes)
    reused.reuse.update()
    assert videos(archive, 5, FOLD) == ["weather"]
    assert len(videos(Span("archive", 0, 4), 5, FOLD)) == 2  # The anchor has none of the piece, so one copy stays.
    everything = reused.link(weather, 5).hits
    assert len(everything) == 3 and videos(weather, 5, FOLD) == videos(weather, 1, FOLD) == [everything[0].span.video]
    repeats = reused.reuse.repeats([hit.span for hit in everything], weather)
    assert [[repeat.rank for repeat in found] for found in repeats] == [[], [1], [1]]
