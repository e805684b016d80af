"""What changes on a large collection: it gets fewer epochs, is read in parts, and is smoothed through a graph."""

import json

import numpy as np
import pytest

from crosscut import BiDNN
from crosscut.base import graph
from crosscut.base.progress import Progress
from crosscut.base.vectors import unit
from crosscut.domain.segments import Segment
from crosscut.domain.settings import Training
from crosscut.domain.spans import Span
from crosscut.models import subjects
from crosscut.models.fusion import smoothing
from crosscut.models.fusion.aligning import Segments
from crosscut.models.fusion.learning import asks_for_papers_network, learn_space
from crosscut.models.fusion.space import Space
from crosscut.models.fusion.training import most_epochs
from crosscut.store.manifest import load_manifest
from material import SMALL, stored_format, topical


@pytest.mark.parametrize(
    ("settings", "pairs", "epochs"),
    [
        ({}, 6, 100),
        ({}, 9000, 100),
        ({}, 30_000, 30),
        ({}, 307_403, 3),
        ({}, 5_000_000, 1),
        ({"epochs": 100}, 307_403, 100),
        ({"epochs": 3}, 6, 3),
        ({"stop_early": False}, 307_403, 100),
    ],
)
def test_size_limits_the_epochs_unless_the_user_set_them(settings, pairs, epochs):
    assert most_epochs(Training(**settings), pairs) == epochs


def test_training_ends_once_it_has_seen_enough_pairs(monkeypatch):
    data = topical()
    monkeypatch.setattr("crosscut.models.fusion.training._ENOUGH_PAIRS", 2 * len(data["video"]))
    for settings, epochs in (({}, 2), ({"epochs": 4}, 4)):
        fit = BiDNN(**SMALL, **settings).fit(data["speech"], data["visual"], data["video"], device="cpu").fitted
        assert fit.epochs == len(fit.held_out_loss) == epochs


@pytest.mark.parametrize(("stored", "migrated"), [(100, 0), (20, 20)])
def test_format_1s_default_epochs_do_not_count_as_the_users_choice(tmp_path, stored, migrated):
    path = stored_format(1, tmp_path) / "manifest.json"
    manifest = json.loads(path.read_text())
    for settings in (manifest["wanted"]["default"], manifest["models"]["default"]["learnt"]["settings"]):
        settings["training"] = {"stop_early": True, "epochs": stored}
    path.write_text(json.dumps(manifest))
    loaded = load_manifest(path)
    assert loaded.wanted["default"] == loaded.models["default"].learnt.settings
    assert loaded.wanted["default"].training.epochs == migrated
    assert asks_for_papers_network(loaded.wanted["default"].training) == bool(migrated)


class WatchedMatrix:
    def __init__(self, vectors):
        self.vectors, self.shape, self.most_rows = vectors, vectors.shape, 0

    def __len__(self):
        return len(self.vectors)

    def __getitem__(self, rows):
        taken = self.vectors[rows]
        self.most_rows = max(self.most_rows, len(taken))
        return taken


def test_the_papers_network_never_reads_all_the_pairs_at_once():
    count, random = 12_000, np.random.default_rng(0)
    speech, visual = (WatchedMatrix(unit(random.standard_normal((count, 4), np.float32))) for _ in range(2))
    rows = np.arange(count)
    segments = Segments(speech, np.zeros((count, 0)), visual, rows // 20, np.column_stack([rows, rows + 1.0]))
    training = Training(hidden=4, central=2, epochs=1, batch=1000)
    learnt = learn_space(Space.around(speech, visual, True), segments, training, lambda: "cpu", Progress())
    assert learnt.fit.epochs == 1 and max(speech.most_rows, visual.most_rows) < count / 2


def test_subjects_are_the_same_when_a_few_videos_are_embedded_at_a_time(monkeypatch):
    random = np.random.default_rng(0)

    def segment(start):
        text = " ".join(random.choice(["apple", "brass", "cello", "dune", "ember", "fjord"], 4))
        return Segment(Span("video", start, start + 30), text, "imported", "present", "absent")

    talks = [("en", [segment(30 * place) for place in range(length)]) for length in (7, 1, 30, 12, 3)]
    speech = WatchedMatrix(unit(random.standard_normal((53, 8), np.float32)))
    learnt = subjects.Subjects.learn(talks, speech.vectors, 0)
    at_once = learnt.embed(talks, speech.vectors)
    monkeypatch.setattr(subjects, "_AT_ONCE", 8)
    np.testing.assert_allclose(learnt.embed(talks, speech), at_once, atol=1e-5)
    assert speech.most_rows == 30


@pytest.mark.parametrize("longest", [100, 700])
def test_a_long_videos_own_segments_do_not_crowd_out_its_neighbours(monkeypatch, tmp_path, longest):
    random = np.random.default_rng(0)
    owners = np.repeat(np.arange(41), [longest] + [20] * 40)
    fused = unit(random.standard_normal((41, 8))[owners] + 0.4 * random.standard_normal((len(owners), 8)))
    smoother = smoothing.Smoother.learn(fused, owners)
    exact = smoother.smooth(fused, owners)
    monkeypatch.setattr(smoothing, "_EXACT_UP_TO", 0)
    assert np.einsum("ij,ij->i", smoother.smooth(fused, owners), exact)[:longest].mean() > 0.995
    monkeypatch.setattr(graph, "_ENTRIES", 20)
    _, linked = smoother.smooth_and_link(fused, owners, tmp_path)
    one_by_one = np.vstack([linked.smooth_anchor(fused[[row]], owners[[row]]) for row in range(30)])
    assert np.einsum("ij,ij->i", one_by_one, exact[:30]).min() > 0.995


def test_rows_whose_search_got_stuck_are_searched_again(monkeypatch):
    random = np.random.default_rng(0)
    clusters = np.repeat(np.arange(40), 100)
    fused = unit(random.standard_normal((40, 32))[clusters] + 0.5 * random.standard_normal((len(clusters), 32)))
    owners = np.arange(len(fused)) // 5
    smoother = smoothing.Smoother.learn(fused, owners)
    exact = smoother.smooth(fused, owners)
    for name, value in {"_EXACT_UP_TO": 0, "_LINKS": 5, "_BUILD_BREADTH": 16}.items():  # as poor as a large graph
        monkeypatch.setattr(smoothing, name, value)

    class OnOneThread(smoothing.hnswlib.Index):  # which makes the same graph each time
        def add_items(self, *items):
            super().add_items(*items, num_threads=1)

    monkeypatch.setattr(smoothing.hnswlib, "Index", OnOneThread)

    def misplaced():
        return np.count_nonzero(np.einsum("ij,ij->i", smoother.smooth(fused, owners), exact) < 0.9)

    with_doubts = misplaced()
    monkeypatch.setattr(smoothing, "_DOUBTED", 0)
    assert with_doubts < misplaced() / 2
