"""Captions, the reranker that uses them, and the attention captioner."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crosscut import Collection, CrosscutError, Progress, Recipe, Span
from crosscut.base.vectors import best_first
from crosscut.domain.adhoc_settings import CaptionTraining
from crosscut.formats.caption_files import read_captions
from crosscut.formats.shots import read_shots
from crosscut.models.captioning.attention import Decoder
from crosscut.models.vocabulary import EDGE, Vocabulary
from crosscut.ranking.rerankers.base import Top
from crosscut.ranking.rerankers.caption_boost import CaptionBoost
from crosscut.ranking.scope import Similarities
from material import LIGHT, coloured, copy_samples, topic_of
from synthetic_media import Video, write_media

pytestmark = pytest.mark.usefixtures("load_each_encoder_once")


@pytest.mark.parametrize(
    "text",
    [
        '{"video": "a", "caption": "A cat, asleep"}\n\n{"Video": "b.mp4", "captions": ["A dog"]}\n',
        '[\n {"id": "x", "images": ["a"], "texts": ["A cat, asleep"]},\n {"video_id": "b.mp4", "text": "A dog"}\n]',
        'My captions\r\nCaption,Video\r\n"A cat, asleep",a\r\n,\r\nA dog,b.mp4\r\n',
        "\tvideo\tcaption\tsource\n\ta\tA cat, asleep\tweb\n1\tb.mp4\tA dog\n",
        'video,caption\na,"A cat,\nasleep"\nb.mp4,A dog\n',
        "image;caption\na;A cat, asleep\nb.mp4;A dog\n",
        "a#0\tA cat, asleep\nb.mp4#enc#1 A dog\n",
    ],
)
def test_captions_files_as_people_save_them(tmp_path, text):
    (tmp_path / "captions").write_text(text, encoding="utf-8-sig")
    assert [(one.name, one.text) for one in read_captions(tmp_path / "captions")] == [
        ("a", "A cat, asleep"),
        ("b.mp4", "A dog"),
    ]


@pytest.mark.parametrize(
    "text",
    ["video,start (ms),end (ms),caption\na,0,2000,x", '{"video": "a", "time": 3, "caption": "x"}', "a\t1.0\t2.0\tx"],
)
def test_times_that_cannot_be_read_are_not_passed_over(tmp_path, text):
    (tmp_path / "captions").write_text(text)
    with pytest.raises(CrosscutError, match=r"in seconds|no header"):
        read_captions(tmp_path / "captions")


@pytest.mark.parametrize("read", [read_captions, read_shots])
@given(
    st.lists(st.sampled_from([*'{}[]",;:#\t\n 0.-', "video", "caption", "start", "end", "1e999", '"video":', "null"]))
)
def test_any_text_ends_in_a_result_or_our_own_error(tmp_path_factory, read, pieces):
    (file := tmp_path_factory.getbasetemp() / "pieces.csv").write_text("".join(pieces))
    try:
        assert read(file)
    except CrosscutError as error:
        assert "pieces.csv" in str(error)


def boosts(scores, cosines, eligible, recipe):
    """What the reranker adds to each row, given each row's cosine with its nearest caption."""
    scorer = SimpleNamespace(scope=SimpleNamespace(recipe=recipe), similarities=lambda _: Similarities.of(cosines))
    rows, added = np.flatnonzero(eligible), np.zeros_like(scores)
    rows = rows[best_first(scores[rows], CaptionBoost().depth(recipe, len(rows)))]
    added[rows] = CaptionBoost().rerank(Top(rows, scores[rows], {}, eligible, scorer, []))
    return added


def test_the_reranker_adds_a_tenth_to_what_is_near_the_top_of_both_lists():
    scores, cosines = np.array([0.5, 0.4, -0.2, -0.3, 0.9], "f"), np.array([0.1, 0.9, 0.8, 0.7, 1], "f")
    added = boosts(scores, cosines, np.arange(5) < 4, Recipe(boost=0.1, boost_depth=3, caption_depth=3))
    assert added == pytest.approx([0, 0.04, 0.02, 0, 0])


@pytest.mark.parametrize(("count", "boosted"), [(100, 10), (5000, 500), (200_000, 1000)])
def test_the_depths_shrink_with_the_collection(count, boosted):
    values = np.linspace(2, 1, count, dtype=np.float32)
    for recipe in (Recipe(boost=0.1), Recipe(boost=0.1, boost_depth=count, caption_depth=count)):
        assert np.count_nonzero(boosts(values, values, np.ones(count, bool), recipe)) == boosted


def test_imported_captions_are_a_channel_and_boost_any_ranking_and_are_never_speech(topics, topic_captions, cli):
    anchor, root = Span("t0_00000", 0, 20), topics.folder.root
    assert "`crosscut caption`" in cli("search", "ice", "--recipe", "boosted", "-c", root, status=2).err
    before = list(topics.segments())
    cli("import", "captions", topic_captions, "-c", root)
    cli("import", "captions", topic_captions, "-c", root)
    assert len(topics.captions()) == 168 and list(topics.segments()) == before and topics.search('"a view"').hits == []
    by_captions = Recipe(weights={"captions": 1})
    assert {topic_of(hit.span) for hit in topics.search("boats in a port", 20, by_captions).hits} == {"t1"}
    assert {topic_of(hit.span) for hit in topics.link(anchor, 20, by_captions).hits} == {"t0"}
    for question in (anchor, topics.queries.topic_for("glacier number3")):
        hits = topics.link(question, 60, "boosted").hits
        raised = [hit for hit in hits if hit.shares["boost"]]
        assert 0 < len(raised) < len(hits) and all(
            hit.score == pytest.approx(11 * hit.shares["boost"], abs=1e-5) for hit in raised
        )

    topics.remove(["t0_00000"])
    assert len(topics.captions()) == 166 and b"t0_00000" not in topics.folder.captions.read_bytes()


def test_beam_search_finds_a_likelier_sentence_than_greedy_search_and_reports_its_probability():
    vocabulary, gains = Vocabulary.of(["a b c d"], 1), []
    for seed in range(8):
        torch.manual_seed(seed)
        decoder, grid = Decoder(CaptionTraining(hidden=8), vocabulary, 4).eval(), torch.randn(9, 4)
        for parameter in decoder.parameters():
            torch.nn.init.normal_(parameter)
        greedy, wide = decoder.beam_search(grid, 1), decoder.beam_search(grid, 200)
        entropy, _ = decoder.loss(grid[None], torch.tensor([0]), torch.tensor([[EDGE, *wide.words, EDGE]]))
        assert wide.log_probability == pytest.approx(-entropy.item() * (len(wide.words) + 1), abs=1e-3)
        assert wide.attention.sum(dim=1).tolist() == pytest.approx([1] * len(wide.words))
        gains.append(-entropy.item() - greedy.log_probability / (len(greedy.words) + 1))
    assert np.mean(gains) > 0.01


def test_the_captioner_names_what_it_sees_and_looks_there_as_it_does(captioner, tmp_path):
    (tmp_path / "videos").mkdir()
    shots = [("red", 1, 1), ("blue", 5, 4), ("green", 1, 5)]
    write_media(tmp_path / "videos/a.mp4", Video([(4, np.asarray(coloured(*shot))) for shot in shots]))
    (collection := Collection(tmp_path / "made")).ingest(tmp_path / "videos", **LIGHT)
    collection.caption(captioner=captioner)
    assert [caption.text for caption in collection.captions()] == [f"a {colour} disc" for colour, *_ in shots]
    for caption, (_, row, column) in zip(collection.captions(), shots, strict=True):
        weights = collection.models.captions.reader.attention(caption).weights
        assert weights.shape == (3, 7, 7) and caption.origin.startswith("generated by")
        assert weights[1, row - 1 : row + 2, column - 1 : column + 2].sum() > 0.4  # evenly spread, it would be 0.18


def test_captioning_goes_on_where_it_was_stopped_and_follows_the_interval(captioner, tmp_path):
    class Stop(Progress):
        def advance_to(self, done, detail=""):
            if done == 3:
                raise KeyboardInterrupt

    (collection := Collection(tmp_path / "made")).ingest(copy_samples(tmp_path / "videos", "fruit_slideshow"), **LIGHT)
    with pytest.raises(KeyboardInterrupt):
        Collection(tmp_path / "made", progress=Stop()).caption(captioner=captioner)
    report, frames = collection.caption(captioner=captioner), collection.videos.get("fruit_slideshow").keyframes
    assert (report.kept, report.made) == (3, len(frames) - 3)
    collection.caption(captioner=captioner, every=2)
    assert sum(caption.span.length <= 2 for caption in collection.captions()) >= 20
    collection.caption(captioner=captioner, every=15, replace=True)
    assert len(kept := collection.captions()) == 3
    (tmp_path / "videos/fruit_slideshow.mp4").unlink()
    assert "offline" in collection.caption(captioner=captioner, every=1).failed[0][1] and collection.captions() == kept


def test_the_pretrained_captioner_describes_a_frame(samples, cli):
    cli("caption", "vehicles_cars", "--every", 3600, "-c", samples.folder.root)
    (caption,) = samples.captions()
    assert "car" in caption.text.lower() and caption.origin == "generated by SmolVLM-256M-Instruct"
    assert caption.text in cli("export", "captions", "-c", samples.folder.root).out
