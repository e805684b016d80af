"""What is said against what is shown, on imported vectors whose right answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.base.vectors import unit
from material import SMALL, TOPICS, ranker_with, save_features, topical

CROSSMODAL = Recipe(weights={"crossmodal": 1})
TWINS = 60  # rows that are there twice: once with only their words, and once with only their pictures


def aligned(videos=100, noise=1.0, seed=0, first=0):
    """`topical` rows with a `speech_shared` that is a noisy copy of `visual`, around a mean of its own."""
    arrays, random = topical(videos, seed=seed, first=first), np.random.default_rng(seed + 1)
    particulars = 3 * random.normal(size=arrays["visual"].shape)  # which the sentence encoder knows nothing of
    arrays["speech_shared"] = arrays["visual"] + particulars - 6 + noise * random.normal(size=particulars.shape)
    arrays["visual"] = arrays["visual"] + particulars
    arrays["text"] = np.char.add("people think about ", arrays["text"])
    return arrays


def rows_of(arrays, rows):
    return {name: values[rows] for name, values in arrays.items()}


def with_twins(arrays):
    apart = rows_of(arrays, slice(TWINS))
    words = apart | {"video": np.char.add("said_", apart["video"]), "visual": 0 * apart["visual"]}
    pictures = apart | {"video": np.char.add("shown_", apart["video"]), "speech": 0 * apart["speech"]}
    pictures["text"] = np.full(TWINS, "")
    whole = rows_of(arrays, slice(TWINS, None))
    return {name: np.concatenate([words[name], pictures[name], whole[name]]) for name in arrays}


def spans_of(arrays):
    return list(map(Span, arrays["video"].tolist(), arrays["start"].tolist(), arrays["end"].tolist()))


def imported(folder, arrays, **settings):
    folder.mkdir(exist_ok=True)
    collection = Collection(folder / "collection")
    collection.import_features(save_features(folder / "features.npz", arrays), **settings)
    return collection


@pytest.fixture(scope="module")
def arrays():
    return with_twins(aligned())


@pytest.fixture(scope="module")
def twins(arrays, tmp_path_factory):
    with imported(tmp_path_factory.mktemp("twins"), arrays) as collection:
        yield collection


@pytest.fixture(scope="module")
def pairs(arrays):
    spans = spans_of(arrays)
    return list(zip(spans[:TWINS], spans[TWINS : 2 * TWINS], strict=True))


@pytest.mark.parametrize(("recipe", "least"), [("crossmodal", 0.95), ("default", 0.8)])
def test_words_alone_find_their_pictures_and_pictures_their_words(twins, pairs, recipe, least):
    chosen = twins.recipes.get(recipe)
    for wanted, ends in (("shown_*", pairs), ("said_*", [pair[::-1] for pair in pairs])):
        found = [twins.link(anchor, 1, replace(chosen, videos=wanted)).hits[0].span == twin for anchor, twin in ends]
        assert np.mean(found) >= least


def test_the_score_is_the_mean_of_both_ways_and_the_same_from_either_side(twins, arrays):
    anchor = spans_of(arrays)[-1]

    def score(anchor, target, **controls):
        hits = twins.link(anchor, 1000, replace(CROSSMODAL, videos=target.video, **controls)).hits
        return next(hit.score for hit in hits if hit.span == target)

    for hit in twins.link(anchor, 3, replace(CROSSMODAL, needs="both")).hits:
        ways = [score(anchor, hit.span, hide=hidden) for hidden in ("speech", "visual")]
        assert hit.score == pytest.approx(np.mean(ways), abs=1e-5) and abs(ways[0] - ways[1]) > 1e-3
        assert hit.score == pytest.approx(score(hit.span, anchor), abs=1e-5)


def test_a_pool_gets_the_scores_of_the_whole_collection(twins, pairs):
    hits = twins.link(pairs[0][0], 5, CROSSMODAL).hits
    pooled = twins.models.ranker().rank(pairs[0][0], CROSSMODAL, 5, pool=[hit.span for hit in hits]).hits
    assert [hit.score for hit in pooled] == pytest.approx([hit.score for hit in hits], abs=1e-5)


def test_feedback_moves_the_words_of_the_anchor(twins, pairs):
    (anchor, _), (liked, its_pictures) = pairs[0], pairs[10]
    ranker, recipe = twins.models.ranker(), replace(CROSSMODAL, feedback=2)
    assert ranker.rank(anchor, recipe, 1, {liked: True}).hits[0].span == its_pictures


def test_the_index_serves_the_default_for_every_kind_of_anchor(tmp_path):
    arrays = with_twins(aligned(videos=700))
    ranker, found = ranker_with(imported(tmp_path, arrays), 150), []
    for span in spans_of(arrays)[: 3 * TWINS : 6]:
        quick, exact = (ranker.rank(span, Recipe(), 30, exact=exact) for exact in (False, True))
        assert quick.indexed and "crossmodal" in quick.weights
        found.append(len({hit.span for hit in quick.hits} & {hit.span for hit in exact.hits}) / 30)
    assert np.mean(found) >= 0.99


def test_the_bidnn_is_kept_only_if_held_out_videos_gain(tmp_path):
    arrays = aligned(noise=12)  # the pretrained alignment is poor, and `speech` knows more
    assert imported(tmp_path / "helpful", arrays).models.get().learnt.fit.gain > 0
    random = np.random.default_rng(5)
    visual = random.normal(size=(90, 200))  # too many dimensions to learn from so few pairs
    noisy = {"speech": random.normal(size=(90, 200)), "speech_shared": visual + 4 * random.normal(size=(90, 200))}
    fit = imported(tmp_path, rows_of(arrays, slice(90)) | noisy | {"visual": visual}).models.get().learnt.fit
    assert fit.gain == 0 and fit.trust.to_visual > 5 * fit.trust.chance


def test_unrelated_words_and_pictures_earn_no_trust(tmp_path):
    arrays = aligned()
    arrays["visual"] = np.random.default_rng(0).permutation(arrays["visual"])
    trust = imported(tmp_path, arrays).models.get().learnt.fit.trust
    assert max(trust.to_speech, trust.to_visual) < 3 * trust.chance


def test_it_works_from_the_first_two_videos_even_if_neither_has_both(tmp_path, arrays, pairs):
    collection = imported(tmp_path, rows_of(arrays, slice(3)))
    with pytest.raises(CrosscutError, match="both speech and pictures in the collection"):
        collection.link(pairs[0][0], recipe="crossmodal")
    collection.import_features(save_features(tmp_path / "more.npz", rows_of(arrays, slice(TWINS, TWINS + 3))))
    for recipe in ("default", "bidnn", "crossmodal"):
        assert [collection.link(said, 1, recipe).hits[0].span for said, _ in pairs[:3]] == [one for _, one in pairs[:3]]


def test_added_videos_are_found_and_change_no_score(tmp_path):
    arrays = aligned(videos=40)
    collection, anchor = imported(tmp_path, arrays), spans_of(arrays)[0]
    recipe = replace(CROSSMODAL, hide="visual")
    before = collection.link(anchor, 5, recipe).hits
    silent = rows_of(arrays, [0]) | {"video": np.array(["silent"]), "speech": 0 * arrays["speech"][:1]}
    collection.import_features(save_features(tmp_path / "more.npz", silent))
    first, *rest = collection.link(anchor, 6, recipe).hits
    assert first.span.video == "silent" and len(collection.models.get().shards) == 2
    assert [hit.score for hit in rest] == pytest.approx([hit.score for hit in before], abs=1e-5)


def test_the_papers_network_is_trained_without_the_array_or_when_its_settings_are_given(tmp_path):
    arrays = aligned(videos=20)
    plain = {name: values for name, values in arrays.items() if name != "speech_shared"}
    collection, anchor = imported(tmp_path, plain, **SMALL), spans_of(arrays)[0]
    assert "crossmodal" not in collection.link(anchor).weights
    with pytest.raises(CrosscutError, match="crossmodal needs the array speech_shared"):
        collection.link(anchor, 1, CROSSMODAL)
    collection.import_features(save_features(tmp_path / "again.npz", arrays))
    fit = collection.models.get().learnt.fit
    assert fit.epochs and fit.gain is None and {"bidnn", "crossmodal"} <= collection.link(anchor).weights.keys()


def test_speech_without_the_array_can_join_speech_that_has_it(tmp_path):
    collection = imported(tmp_path, aligned(videos=6))
    collection.import_features(save_features(tmp_path / "more.npz", later := topical(1, first=6)))
    ranking = collection.link(spans_of(later)[0], 1, Recipe(weights={"bidnn": 1}, hide="visual"))
    assert ranking.hits[0].span.video.startswith("t0_")
    assert collection.expand(spans_of(later)[0]).transcripts


def test_an_array_of_another_width_is_refused(tmp_path):
    arrays = aligned(videos=2)
    with pytest.raises(CrosscutError, match="speech_shared has 24 columns, but visual has 40"):
        imported(tmp_path, arrays | {"speech_shared": arrays["speech"]})


def test_exported_features_carry_the_array(twins, arrays, tmp_path):
    with (tmp_path / "out.npz").open("wb") as file:
        twins.exchange.export_features(file)
    written = np.load(tmp_path / "out.npz")
    order = [spans_of(arrays).index(span) for span in spans_of(written)]
    expected = unit(arrays["speech_shared"] * arrays["speech"].any(axis=1, keepdims=True))[order]
    np.testing.assert_allclose(written["speech_shared"], expected, atol=1e-6)


def test_expansion_shows_real_sentences_and_frames_and_informative_words(twins, pairs):
    said, shown = pairs[0]
    of_pictures, of_words = twins.expand(shown), twins.expand(said)
    first = of_pictures.transcripts[0]
    assert (first.span, first.sentence.text) == (said, twins.describe(said).text) and not of_pictures.frames
    assert (first.sentence.start, first.sentence.end) == (said.start, said.end)
    assert of_words.frames[0].frame == shown and not of_words.transcripts
    assert set(of_pictures.words[:2]) == set(TOPICS[0].split()) and not {"people", "think"} & set(of_pictures.words)
    assert of_pictures.trust.to_speech > 0.9 and f"(n={of_pictures.trust.segments})" in of_pictures.accuracy


def test_the_commands_give_what_matched_and_previews_that_can_be_followed(cli, twins, pairs):
    (said, shown), where = pairs[0], ("-c", twins.folder.root)
    preview = cli("expand", shown.video, shown.start, shown.end, "--json", *where)["sentences"][0]
    assert preview["sentence"] == {"text": twins.describe(said).text, "start": said.start, "end": said.end}
    link = ("link", preview["video"], preview["start"], preview["end"], "--recipe", "crossmodal", "-k", 1, *where)
    (match,) = cli(*link, "--json")[0]["targets"][0]["matched"]
    assert (match["said_by"], match["sentence"], Span(**match["frame"])) == ("anchor", preview["sentence"], shown)
    assert f"target {shown.times}  anchor {said.times}  people think" in cli(*link).out
    assert "sentence_start" in cli(*link, "--csv", "--explain").out
    assert "sentence_start" not in cli(*link, "--csv").out
    assert said.video in cli("expand", shown.video, shown.start, shown.end, *where).out


def test_speech_in_another_language_carries_a_note(twins, pairs, monkeypatch):
    (said, shown), model = pairs[0], twins.models.get()
    assert not twins.link(said).notes and not twins.expand(said).notes
    entry = model.entry
    monkeypatch.setattr(model, "entry", lambda video: replace(entry(video), language="de"))
    note = "this speech is not English (de), so it is matched with pictures less well"
    assert note in twins.link(said).notes and note in twins.expand(said).notes
    assert not twins.link(shown).notes and not twins.link(said, recipe="speech").notes
