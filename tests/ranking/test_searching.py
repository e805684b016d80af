import io
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.formats.runs import read_run
from crosscut.models.encoders.queries import EncoderId
from crosscut.ranking.queries.sequences import frame_sequence_scores
from material import LIGHT, SMALL, TINY_WHISPER, save_features, topic_of, topical
from synthetic_media import Audio, Video, scene, slide, tone, write_media

pytestmark = pytest.mark.usefixtures("load_each_encoder_once")


def first(collection, query, recipe="default"):
    ranking = collection.search(query, 1, recipe)
    return ranking.hits[0], collection.match(query, ranking, ranking.hits[0])


def test_what_is_said_is_found_by_its_meaning_with_the_time_and_the_words(samples):
    hit, match = first(samples, "why lemons are acidic")
    assert hit.span.video == "fruit_citrus" and match.words in hit.segment.text
    hit, match = first(samples, '"CITRIC acid"')
    assert 21 < match.jump_in < 23 and "citric acid" in match.words and match.by == "phrase"
    assert all("citric acid" in hit.segment.text for hit in samples.search('"citric acid"', 50).hits)
    assert samples.search('"acid citric"').hits == []
    for video, by in (("music_radio", "speech"), ("fruit_slideshow", "visual")):
        assert first(samples, "a lorry", Recipe(videos=video))[1].by == by
    assert not any("citric acid" in hit.segment.text for hit in samples.search('lemon -"citric acid"', 50).hits)


def test_what_is_shown_is_scored_against_the_raw_vector_of_the_best_frame(samples, loaded_encoders):
    model = samples.models.get()
    vector = loaded_encoders.vector(EncoderId("shown", model.learnt.settings.visual_encoder), "a violin")
    ranking = samples.search("a violin", 20, Recipe(weights={"visual": 1}, frames="best"))
    with_mean = {hit.span: hit.score for hit in samples.search("a violin", 20, "visual").hits}
    assert ranking.hits[0].span.video == "music_strings" and ranking.hits[0].span in with_mean
    for hit in ranking.hits:
        video = model.video(hit.span.video)
        cosines = video.keyframe_vectors(model.keys)[video.keyframes_in(hit.span)] @ vector
        assert hit.score == pytest.approx(cosines.max() - model.space.visual_centre @ vector, abs=1e-5)
        mean = video.pool([hit.span], model.keys)[1][0] - model.space.visual_centre
        assert hit.span not in with_mean or with_mean[hit.span] == pytest.approx(
            hit.score + mean @ vector / 2, abs=1e-5
        )
        shown = {video.keyframes[position].picture: position for position in reversed(video.keyframes_in(hit.span))}
        best = video.keyframes[video.keyframes_in(hit.span)[cosines.argmax()]]
        assert samples.match("a violin", ranking, hit).keyframe == shown[best.picture]  # where it is first shown


def test_subtracting_and_weighting_move_the_hits(samples):
    assert topic_of(first(samples, "(a bird)^3 (a car)")[0].span) == "birds"
    assert topic_of(first(samples, "(a bird) (a car)^3")[0].span) == "vehicles"
    plain, less = (
        [hit.span.video for hit in samples.search(q, 50).hits] for q in ("citrus fruit", "citrus fruit -lemon^4")
    )
    assert plain.index("fruit_citrus") == 0 < less.index("fruit_citrus")


def test_a_picture_finds_its_own_frame(samples, cli, tmp_path):
    video = samples.videos.get("vehicles_city")
    Image.open(io.BytesIO(video.pictures([video.keyframes[6].picture])[0])).save(file := tmp_path / "a frame.png")
    best = cli("search", "--image", file, "--json", "-c", samples.folder.root)[0]["targets"][0]
    shown = next(frame for frame in video.keyframes if frame.start <= best["jump_in"] + 0.01 < frame.end)
    assert (best["video"], shown.picture) == ("vehicles_city", video.keyframes[6].picture)
    assert "No such file" in cli("search", "--image", "none.png", "-c", samples.folder.root, status=2).err


def test_a_sequence_prefers_the_video_that_has_its_order(tmp_path):
    red, word, other = np.full((64, 96, 3), (200, 0, 0), np.uint8), slide("DOG", (96, 64), 30), scene(1)
    red[:4, :4] = 255
    (tmp_path / "videos").mkdir()
    for name, shots in {"forwards": (other, red, word), "backwards": (word, red, other)}.items():
        write_media(tmp_path / "videos" / f"{name}.mp4", Video([(4, picture) for picture in shots]))
    (collection := Collection(tmp_path / "collection")).ingest(tmp_path / "videos")
    hit, match = first(collection, '"a plain red square" then "the word DOG"')
    assert (hit.span.video, match.jump_in) == ("forwards", pytest.approx(4, abs=0.2))
    assert first(collection, "the word DOG -> a plain red square")[0].span.video == "backwards"


def test_the_next_step_of_a_sequence_must_follow_soon():
    starts, step = np.array([0.0, 10, 100]), np.eye(3, dtype=np.float32)
    model = SimpleNamespace(frame_bounds=(starts, starts + 5))
    assert frame_sequence_scores([step[0], step[1]], model).tolist() == [1, 0, 0]
    assert frame_sequence_scores([step[0], step[2]], model).tolist() == [0.5, 0, 0]


def test_keywords_fold_accents_and_need_no_spaces(tmp_path):
    texts = ["Un CAFÉ à l'été", "今日は東京に行きます", "to be or not to be", "the dog's dinner", "be to", "猫"]
    collection = Collection(tmp_path / "made")
    collection.import_features(save_features(tmp_path / "f.npz", topical(6, 1) | {"text": texts}), **SMALL)
    queries = {"cafe": 0, "ÉTÉ": 0, "東京": 1, '"京に行"': 1, "京": 1, '"not to be"': 2, "dog*)": 3, "猫": 5}
    assert {query: [hit.segment.text for hit in collection.search(query).hits] for query in queries} == {
        query: [texts[row]] for query, row in queries.items()
    }
    assert "by keyword only" in collection.search("cafe").notes[0]


def test_a_real_japanese_transcript_is_found_by_its_words(shared, tmp_path):
    write_media(video := tmp_path / "talk.mkv", Audio(tone(60)))
    (tmp_path / "talk.vtt").write_bytes((shared / "transcripts/japanese.vtt").read_bytes())
    (collection := Collection(tmp_path / "made")).ingest(video, recogniser=TINY_WHISPER, **LIGHT)
    word = max((word.text.strip() for word in collection.videos.get("talk").words), key=len)[2:6]
    assert not word.isascii() and word in first(collection, f'"{word}"')[1].words


def test_a_search_says_what_it_could_not_cover(samples, cli, tmp_path):
    (tmp_path / "broken.mp4").touch()
    samples.ingest(tmp_path / "broken.mp4")
    said = cli("search", "apples", "-c", samples.folder.root).err
    assert "since they failed: broken.mp4" in said and "no transcript: fruit_slideshow" in said


def test_imported_vectors_are_searched_once_their_encoders_are_named(samples, cli, tmp_path):
    cli("export", "features", "-o", tmp_path / "f.npz", "-c", samples.folder.root)
    cli("import", "features", tmp_path / "f.npz", "--epochs", 1, "-c", made := tmp_path / "made")
    assert Collection(made).search("oranges").basis == "keywords 1"
    cli("train", "--text-encoder", "minilm", "--visual-encoder", "siglip2", "-c", made)
    ranking = Collection(made).search("oranges")
    assert ranking.basis == "speech 1 + visual 1 + keywords 1" and ranking.hits[0].span.video == "fruit_citrus"


def test_detected_shots_tile_each_video_and_a_hit_is_the_shot_that_shows_it(samples):
    shots = samples.models.ranker().shots()
    own = [shots.span(row) for row in range(len(shots)) if shots.span(row).video == "music_strings"]
    assert [span.start for span in own] == [0, *(span.end for span in own[:-1])] and len(own) > 2
    hit, match = first(samples, "a guitar", Recipe(unit="shots", weights={"visual": 1}))
    assert hit.id == f"shotmusic_strings_{own.index(hit.span) + 1}"
    assert match.jump_in == pytest.approx(first(samples, "a guitar", "visual")[1].jump_in, abs=5)


def test_of_the_shots_in_a_segment_the_one_that_says_the_word_comes_first(samples):
    for word in ("Kazakhstan", "puffin", "nectarine", "trombone"):
        assert word in first(samples, word, Recipe(unit="shots"))[0].segment.text
        hits = samples.search(word, 50, Recipe(unit="shots", weights={"keywords": 1})).hits
        assert all(word in hit.segment.text for hit in hits)


def test_a_subtracted_word_or_a_later_step_alone_makes_no_keyword_hit(samples):
    assert [samples.search(query, 5, "keywords").hits for query in ("zzqq -puffin", "zzqq -> puffin")] == [[], []]


REFERENCE = "startframe\tstarttime\tendframe\tendtime\n0\t0.0\t11\t0.44\n12\t0.48\t374\t15.04\n375\t15.0\t999\t39.96\n"


def test_topics_become_runs_of_the_references_shots_that_match_nists_qrels(samples, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(samples.folder.root))
    (tmp_path / "msb").mkdir()
    (tmp_path / "msb/fruit_citrus.tsv").write_text(REFERENCE)
    (tmp_path / "topics").write_text("661  a lemon & its juice\n662  a violin\n")
    (tmp_path / "qrels").write_text("1661 0 shotfruit_citrus_3 1 1\n1661 0 shotfruit_citrus_1 1 -1\n")
    cli("import", "shots", "msb")
    cli("search", "--topics", "topics", "--run", "run")
    results = {topic: [one.target for one in hits] for topic, hits in read_run(tmp_path / "run").results.items()}
    assert list(results) == ["1661", "1662"] and results["1661"][0] == "shotfruit_citrus_3"
    assert len(results["1662"]) == len(samples.models.ranker().shots()) and "shotfruit_citrus_4" not in results["1661"]
    assert cli("eval", "qrels", "run", "--json")["queries"]["1661"]["infAP"] == pytest.approx(1, abs=0.001)

    cli("search", "--topics", "topics", "--run", "run.xml", "-k", 3)
    topics = ElementTree.parse(tmp_path / "run.xml").findall("videoAdhocSearchRunResult/videoAdhocSearchTopicResult")
    assert {f"1{topic.get('tNum')}": [(i.get("seqNum"), i.get("shotId")) for i in topic] for topic in topics} == {
        topic: list(zip("123", shots, strict=False)) for topic, shots in results.items()
    }
    assert all(int(topic.get("elapsedTime")) > 0 for topic in topics)
    assert "at most 1,000" in cli("search", "--topics", "topics", "--run", "run.xml", "-k", 1001, status=2).err
    cli("search", "--topics", "topics", "--segments", "--run", "spans")
    assert all(one.target.start <= one.jump_in <= one.target.end for one in read_run(tmp_path / "spans").results["661"])

    cli("import", "topics", "topics")
    cli("import", "qrels", "qrels")
    assert [(one.query, one.target) for one in samples.judgments()] == [("661", Span("fruit_citrus", 15, 39.96))]
    assert cli("export", "qrels", "--shots").out == "661 0 shotfruit_citrus_3 1\n"
    assert cli("compare", "run", "default", "--json")["contenders"][0]["mean"]["ndcg"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "Shots of a film\r\n\r\nStart Frame;End Frame;Start Time (s);End Time (s)\r\n"
        "0;11;0;0,44\r\n;;;\r\n12;374;0,48;14,96\r\n",
        "0 0.0 11 0.44\n12 0.48 374 14.96\n",
        "0,11,0.0,0.44\n12,374,0.48,14.96\n",
    ],
)
def test_a_shot_reference_as_people_save_it_and_through_an_export(stored, tmp_path, text):
    (tmp_path / "00008.csv").write_text(text, encoding="utf-16")
    stored.exchange.import_shots(tmp_path / "00008.csv")
    (tmp_path / "all.json").write_text(stored.exchange.export_judgments())
    (other := Collection(tmp_path / "other")).exchange.import_judgments(tmp_path / "all.json")
    (tmp_path / "run").write_text("1 0 shot00008_2 1 0.5 x\n")
    assert other.exchange.read_run(tmp_path / "run").results == {"1": [Span("00008", 0.48, 14.96)]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 11\n12 374\n", "cannot tell"),
        ("start (ms),end (ms)\n0,900\n", "milliseconds"),
        ("0 0 25 1\n", "cannot tell"),
        ("start end\n5 6\n1 2", "line 3"),
    ],
)
def test_an_unclear_shot_reference_is_refused(stored, tmp_path, text, cause):
    (tmp_path / "a.tsv").write_text(text)
    with pytest.raises(CrosscutError, match=cause):
        stored.exchange.import_shots(tmp_path / "a.tsv")


def test_a_shot_reference_that_is_undone_and_corrected_gives_its_new_times(stored, tmp_path):
    """The two versions take the same room, and the second takes the first one's row in the database."""
    recipe = Recipe(weights={"keywords": 1}, unit="shots", videos="fruit_citrus")
    for end in (14.5, 16.5):
        (table := tmp_path / "fruit_citrus.csv").write_text(f"start (s),end (s)\n0,{end}\n")
        stored.exchange.import_shots(table)
        assert [hit.span for hit in stored.search("oranges", 5, recipe).hits] == [Span("fruit_citrus", 0, end)]
        stored.history.undo()


def test_a_judged_search_becomes_a_topic_and_keeps_its_judgments_in_another_collection(topics, tmp_path):
    topics.assessor("first").judge(
        topics.queries.topic_for("glacier ice"), topics.search("glacier ice").hits[0].span, 1
    )
    topics.study.make_pool("pool", ["default"], 1)
    topic, other = topics.save_topic("glacier  ice", "1"), Collection(tmp_path / "other")
    assert topics.queries.topics() == [topic] and list(topics.study.pool("pool").targets) == ["1"]
    assert (
        topics.queries.topic_for("glacier ice") == topic
        and topics.study.compare(["default"]).contenders[0].mean.ndcg == 1
    )
    (tmp_path / "all.json").write_text(topics.exchange.export_judgments())
    other.storage.create()
    other.save_topic("something else", "1")
    other.exchange.import_judgments(tmp_path / "all.json")
    assert [one.query for one in other.judgments()] == [other.queries.topic_for("glacier ice").id] == ["1-2"]
