"""Anchors, searches and pools get the same treatment, and nothing that is cached goes stale."""

import shutil

import pytest
from PIL import Image

from crosscut import Collection, Recipe, Span
from material import LIGHT
from synthetic_media import write_clip

pytestmark = pytest.mark.usefixtures("load_each_encoder_once")


@pytest.mark.parametrize("text", ["why lemons are acidic", "a bird -> the sea", '"citric acid" juice'])
def test_a_topics_pool_gets_the_scores_of_searching_the_collection(samples, text):
    topic, recipe = samples.save_topic(text), Recipe(cross_encoder="off")  # a reranker works on the pool's own top
    expected = {hit.span: hit.score for hit in samples.link(topic, 9, recipe).hits[::2]}
    for span in expected:
        samples.assessor("first").judge(topic, span, 1)
    reranked = next(samples.study.reranked([topic], recipe, 100)).hits
    assert {hit.span: hit.score for hit in reranked} == pytest.approx(expected, abs=1e-5) and expected


def test_topics_are_reranked_compared_and_fitted_from_the_command_line(topics, cli, monkeypatch):
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))
    judged = [Span("t0_00000", 0, 20), Span("t0_00000", 5, 45), Span("t1_00001", 0, 30), Span("t2_00002", 0, 20)]
    judged.append(Span("t1_00001", 32, 38))
    for number, word in enumerate(("glacier", "harbour", "orchard")):
        for span in judged:
            grade = int(span.video.startswith(f"t{number}"))
            topics.assessor("first").judge(topics.save_topic(f"{word} number0 number3 number6"), span, grade)
    glacier = next(one for one in cli("search", "--stored", "--rerank", "--json") if "glacier" in one["query"])
    assert {Span(hit["video"], hit["start"], hit["end"]) for hit in glacier["targets"]} == set(judged) - {judged[-1]}
    assert "left out" in glacier["notes"][0]  # the row that it lies in has none of the words
    assert cli("compare", "default", "--topics", "--rerank", "--json")["contenders"][0]["mean"]["judged"] == 1
    assert "On 3 topics" in cli("recipe", "fit", "searching", "--topics").err
    assert topics.recipes.get("searching").weights.keys() == {"speech", "visual", "keywords"}


def test_a_control_that_does_not_apply_is_named(topics):
    assert "missing does not apply to a search" in topics.search("ice", 1, Recipe(missing="zero")).notes
    assert (
        "bidnn does not apply to a search" in topics.search("ice", 1, Recipe(weights={"keywords": 1, "bidnn": 1})).notes
    )
    assert topics.link(Span("t0_00000", 0, 20), 1, Recipe(unit="shots")).notes == ("unit does not apply to an anchor",)


def test_a_target_that_was_captioned_meanwhile_is_scored_by_its_caption(topics, tmp_path):
    def scores():
        questions = (Span("t0_00000", 0, 20), topics.queries.topic_for("a glacier"))
        rankings = topics.links(questions, 300, Recipe(weights={"captions": 1, "visual": 0.01}))
        return [{hit.span.video: hit.shares["captions"] for hit in one.hits}.get("t3_00003", 0) for one in rankings]

    (file := tmp_path / "captions.csv").write_text("video,caption\nt0_00000,a glacier\nt1_00001,a ship\n")
    topics.import_captions(file)
    assert scores() == [0, 0]
    file.write_text("video,caption\nt3_00003,a glacier\n")
    Collection(topics.folder.root).import_captions(file)
    assert min(scores()) > 0.9


@pytest.mark.parametrize("in_same_process", [True, False])
def test_the_folder_filter_follows_a_relink(tmp_path, in_same_process):
    (videos := tmp_path / "before").mkdir()
    write_clip(videos / "a.mp4"), write_clip(videos / "b.mp4", (3, 4))
    (collection := Collection(tmp_path / "made")).ingest(videos, **LIGHT)
    anchor, recipe = next(collection.segments()).span, Recipe(folder="after")
    assert collection.link(anchor, 5, recipe).hits == []
    shutil.move(videos, tmp_path / "after")
    (collection if in_same_process else Collection(tmp_path / "made")).relink(tmp_path / "after")
    assert [hit.span.video for hit in collection.link(anchor, 5, recipe).hits] == ["b"]


def test_a_spans_score_for_a_sequence_does_not_depend_on_the_rest_of_the_pool(samples):
    text, ranker = "a bird -> lemons are acidic", samples.models.ranker()
    video = samples.search("lemons are acidic", 1).hits[0].span.video
    first, others = Span(video, 0, 2), [Span(video, start, start + 4) for start in range(2, 30, 2)]
    alone, among = (ranker.rank(text, Recipe(), 99, pool=pool).hits for pool in ([first], [first, *others]))
    assert next(hit.score for hit in among if hit.span == first) == pytest.approx(alone[0].score, abs=1e-5)


def test_a_fit_starts_from_the_score_that_compare_gives(samples):
    texts = ("citric acid", "violin", "eagle")
    best, silent = [samples.search(text, 1, "keywords").hits[0].span for text in texts], Span("fruit_slideshow", 0, 10)
    for text, own in zip(texts, best, strict=True):
        for span in (*best, silent):  # the silent one is relevant to each, and keywords cannot find it
            samples.assessor("first").judge(samples.save_topic(text), span, int(span in (own, silent)))
    compared = samples.study.compare(["keywords"], "ndcg", pool_only=True)
    fitted = samples.study.fit(samples.recipes.get("keywords"))
    assert fitted.before == pytest.approx(compared.contenders[0].mean.ndcg) and fitted.before < 1
    assert any(note.startswith("keywords: left out spans") for note in compared.notes)


def test_a_picture_that_was_replaced_is_read_again(samples, tmp_path):
    def best_score(colour, name):
        Image.new("RGB", (64, 64), colour).save(tmp_path / name)
        return samples.search(f'image:"{tmp_path / name}"', 1).hits[0].score

    assert best_score("white", "same.png") != best_score("green", "same.png") == best_score("green", "other.png")


def test_compare_names_a_filter_that_names_no_video_and_judgments_outside_the_collection(topics):
    anchor = Span("t0_00000", 0, 20)
    for target in (Span("t2_00002", 0, 20), Span("t1_00001", 0, 20)):
        topics.assessor("first").judge(anchor, target, 1)
    topics.assessor("first").judge(Span("t1_00001", 0, 20), anchor, 1)
    topics.recipes.save(Recipe("typo", videos="t0_* t2_0002"))
    topics.remove(["t1_00001"])
    notes = "\n".join(topics.study.compare(["default", "typo"]).notes)
    assert "typo: the filter names no video with t2_0002" in notes
    assert "left out 1 judged anchor outside the collection" in notes
    assert "no recipe can find 1 relevant target outside the collection, in t1_00001" in notes
