"""A plug-in is a small class, passed to the API or installed, and then works wherever a built-in part does."""

import sys
import textwrap
from dataclasses import replace

import numpy as np
import pytest

from crosscut import Channel, Collection, CrosscutError, Recipe, Reranker, Span
from crosscut.ranking.ranker import Ranker
from material import save_features, topic_of

ANCHOR = Span("t0_00000", 0, 20)


class Digit(Channel):
    """Prefers the videos whose topic is the query's last digit."""

    name, version = "digit", "3"
    settings = {"scale": (1e-200, 1.0, 1e200), "plus": (0, 1, 2)}  # noqa: RUF012

    def score(self, query, targets, scale=1.0, plus=0):
        topic = int(query.anchor.video[1] if query.anchor else query.text[-1]) + plus
        return [scale * (video.startswith(f"t{topic}_") + 7) for video in targets.videos]


class Latest(Reranker):
    """Puts the targets that start latest first."""

    name, version, depth = "latest", "1", 20

    def rerank(self, query, targets, scores):
        return targets.starts - 1000


def plugin(kind, method, **attributes):
    name = "score" if kind is Channel else "rerank"
    return type("Odd", (kind,), {"name": "odd", "version": "1", name: method} | attributes)()


def using(collection, *plugins):
    return Collection(collection.folder.root, plugins=plugins)


def spans(ranking):
    return [hit.span for hit in ranking.hits]


@pytest.fixture
def install(tmp_path, monkeypatch, topics):
    """Lays a package out as pip does, in a folder on the path."""
    site, modules = tmp_path / "site", []
    site.mkdir()
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))

    def call(package, entry, source):
        (info := site / f"{package}-2.5.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 2.5\n")
        (info / "entry_points.txt").write_text(f"[crosscut.plugins]\n{entry} = {package}:Mine\n")
        (site / f"{package}.py").write_text(textwrap.dedent(source))
        monkeypatch.syspath_prepend(site)
        modules.append(package)

    yield call
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def installed(install):
    install("digit_package", "digit", f"from {__name__} import Digit as Mine")
    install("latest_package", "latest", f"from {__name__} import Latest as Mine")


@pytest.mark.parametrize("command", [("link", "t3_00003", 0, 20), ("search", "topic 3", "--recipe", "keywords")])
def test_installed_ones_are_loaded_only_when_named_and_listed_in_help(installed, cli, command):
    def targets(*settings, k=8):
        options = [part for setting in settings for part in ("--set", setting)]
        return cli(*command, "-k", k, *options, "--json")[0]["targets"]

    targets("per_video=1")
    assert not {"digit_package", "latest_package"} & sys.modules.keys()
    assert {hit["video"][:2] for hit in targets("digit=1000")} == {"t3"}
    assert "latest_package" not in sys.modules
    assert {hit["video"][:2] for hit in targets("digit_plus=1", "digit=1000")} == {"t4"}
    reranked = targets("digit=1", "latest=1")
    assert reranked[0]["start"] == 40 and targets("digit=1", "latest=1", k=40)[:8] == reranked
    assert "must be a whole number" in cli(*command, "--set", "digit=1", "--set", "digit_plus=0.5", status=2).err
    assert "did you mean latest?" in cli(*command, "--set", "latets=1", status=2).err
    shown = " ".join(cli(command[0], "--help").out.split())
    assert all(words in shown for words in ("digit Prefers the videos", "digit_plus", "latest_depth"))


def test_a_broken_one_is_named_and_stops_only_what_uses_it(install, installed, cli, topics):
    broken = {
        "raises": ("import nothing_of_that_name", "ModuleNotFoundError: No module named 'nothing_of_that_name'"),
        "exits": ("raise SystemExit(3)", "SystemExit: 3 (exits_package.py, line 1)"),
        "typo": ("def (", "SyntaxError"),
        "other": ("class Mine: pass", "must derive from crosscut.Channel or crosscut.Reranker"),
        "misnamed": (f"from {__name__} import Digit as Mine", "its `name` is 'digit'"),
        "abstract": ("from crosscut import Channel as Mine", "abstract"),
    }
    for name, (source, _) in broken.items():
        install(f"{name}_package", name, source)
    install("speech_package", "speech", f"from {__name__} import Digit\nclass Mine(Digit): name = 'speech'")
    assert cli("link", "t0_00000", 0, 20, "--set", "digit=1", "--set", "speech=2").out
    for name, (_, cause) in broken.items():
        said = cli("link", "t0_00000", 0, 20, "--set", f"{name}=1", status=2).err
        assert f"the plug-in {name}, of {name}_package 2.5, cannot be used" in said and cause in said
    assert "nothing_of_that_name" in cli("link", "--help").out
    findings = [finding for finding in topics.doctor() if finding.area == "plug-ins"]
    assert sum(bool(finding.fix) for finding in findings) == len(broken) + 1 and len(findings) == len(broken) + 3


def test_a_recipe_holds_only_names_and_says_how_to_get_what_is_missing(topics):
    ours = using(topics, Digit(), Latest())
    ours.recipes.save(recipe := ours.recipes.adjusted(Recipe("both"), ["digit=1", "latest=1"]))
    assert [(one.name, one.kind, one.version) for one in ours.registry.additions(recipe)] == [
        ("digit", "channel", "3"),
        ("latest", "reranker", "1"),
    ]
    assert __name__ not in ours.exchange.export_judgments()
    with pytest.raises(CrosscutError, match=r"no channel 'digit'.*a plug-in of that name"):
        topics.link(ANCHOR, 5, topics.recipes.get("both"))


def test_the_scale_of_a_channels_scores_does_not_matter_and_a_pool_gets_the_same_scores(topics):
    ours, recipe = using(topics, Digit()), Recipe(weights={"digit": 1, "visual": 1})
    usual = ours.link(ANCHOR, 60, recipe).hits
    for scale in (1e-200, 1e200):
        scaled = ours.link(ANCHOR, 60, replace(recipe, extra={"digit_scale": scale})).hits
        assert [hit.score for hit in scaled] == pytest.approx([hit.score for hit in usual], abs=2e-6)
    pooled = ours.models.ranker().rank(ANCHOR, recipe, 2, pool=[usual[0].span, usual[-1].span]).hits
    assert [hit.score for hit in pooled] == pytest.approx([usual[0].score, usual[-1].score], abs=1e-5)


def test_a_reranker_orders_its_depth_on_any_scale_even_where_scores_tie(topics):
    seen = []

    def backwards(self, query, targets, scores):
        seen.append(targets.spans)
        return 1e-9 * np.arange(len(targets)) - 5

    ours, tied = using(topics, Digit(), plugin(Reranker, backwards, depth=5)), Recipe(weights={"digit": 1}, longest=20)
    plain, reranked = spans(ours.link(ANCHOR, 8, tied)), spans(ours.link(ANCHOR, 8, replace(tied, extra={"odd": 1.0})))
    assert seen == [tuple(plain[:5])] and reranked == [*plain[4::-1], *plain[5:]]


def test_it_is_given_the_collections_vectors_and_imported_ones_but_cannot_change_them(topics, tmp_path):
    segments = [segment.span for segment in topics.segments()]
    video, start, end = map(np.array, zip(*((one.video, one.start, one.end) for one in segments), strict=True))
    arrays = {"video": video, "start": start, "end": end, "vectors": np.random.default_rng(0).normal(size=(300, 4))}
    topics.vectors.import_file(save_features(tmp_path / "mine.npz", arrays), "mine")
    for name, score in {
        "speech": lambda self, query, targets: targets.speech @ query.speech,
        "visual": lambda self, query, targets: targets.visual @ query.visual,
        "mine": lambda self, query, targets: targets.vectors("mine") @ query.vector("mine"),
    }.items():
        ours = using(topics, plugin(Channel, score))
        own, built_in = (ours.link(ANCHOR, 10, Recipe(weights={one: 1})) for one in ("odd", name))
        assert spans(own) == spans(built_in)
    with pytest.raises(CrosscutError, match="read-only"):
        using(topics, plugin(Channel, lambda self, query, targets: targets.visual.sort())).link(
            ANCHOR, 1, Recipe(weights={"odd": 1})
        )


@pytest.mark.parametrize("kind", [Channel, Reranker])
def test_wrong_results_are_refused_by_name(topics, kind):
    recipe = Recipe(weights={"odd": 1}) if kind is Channel else Recipe(extra={"odd": 1.0})
    for result, cause in (
        (lambda count: np.full(count, np.nan), "returned NaN or infinity"),
        (lambda count: [np.inf] * count, "returned NaN or infinity"),
        (lambda count: np.ones(count - 1), "must return one number for each"),
        (lambda count: np.ones((count, 1)), "must return one number for each"),
        (lambda count: ["1"] * count, "must return one number for each"),
        (lambda count: 1.0, "must return .* and returned one float"),
        (lambda count: count / 0, r"failed: ZeroDivisionError: division by zero \(test_plugins.py, line \d+\)"),
    ):
        ours = using(topics, plugin(kind, lambda self, query, targets, *_, result=result: result(len(targets))))
        with pytest.raises(CrosscutError, match=f"^the plug-in odd {cause}"):
            ours.link(ANCHOR, 5, recipe)
    notes = using(topics, plugin(kind, lambda *_: None)).link(ANCHOR, 5, recipe).notes
    assert "odd is left out: the plug-in gives no scores for this anchor" in notes


def test_what_it_declares_is_checked_at_once(tmp_path):
    for given, cause in (
        (Digit, r"give a plug-in as Digit\(\)"),
        (plugin(Channel, Digit.score, name="My Idea"), "cannot name a plug-in"),
        (plugin(Channel, Digit.score, name="visual"), "already named visual"),
        (plugin(Channel, Digit.score, version=1), "needs a `version`"),
        (plugin(Channel, Digit.score, settings={"decay": (1, 2)}), "needs a keyword argument decay"),
        (plugin(Channel, Digit.score, settings={"plus": (1, "two")}), "of one type"),
        (plugin(Reranker, Latest.rerank, depth=0), "the depth of"),
    ):
        with pytest.raises(CrosscutError, match=cause):
            Collection(tmp_path, plugins=[given])


def test_a_keypress_never_waits_for_one(topics):
    ranker: Ranker = using(topics, Digit(), Latest()).models.ranker()
    for recipe in (Recipe(weights={"digit": 1, "speech": 1}), Recipe(extra={"latest": 1.0})):
        assert ranker.rank(ANCHOR, recipe, 5, wait=False).provisional
        waited, again = ranker.rank(ANCHOR, recipe, 5), ranker.rank(ANCHOR, recipe, 5, wait=False)
        assert not again.provisional and again.hits == waited.hits


@pytest.mark.parametrize("for_topics", [False, True])
def test_a_plug_in_and_imported_vectors_are_fitted_and_compared(topics, installed, cli, tmp_path, for_topics):
    segments = [segment.span for segment in topics.segments()]
    video, start, end = map(np.array, zip(*((one.video, one.start, one.end) for one in segments), strict=True))
    arrays = {"video": video, "start": start, "end": end, "vectors": np.eye(7)[[int(name[1]) for name in video]] + 0.1}
    arrays |= {"query": np.array([f"number1 topic {n}" for n in range(6)]), "query_vectors": np.eye(7)[:6]}
    cli("import", "vectors", save_features(tmp_path / "mine.npz", arrays), "--name", "mine")
    (tmp_path / "truth.csv").write_text("video,label\n" + "".join(f"{one.video},{topic_of(one)}\n" for one in segments))
    cli("import", "labels", tmp_path / "truth.csv", "--sample", 4)
    for number in range(4):
        topics.save_topic(f"number1 topic {number}", f"t{number}")
    options = ["--labels", "truth", *(["--topics"] if for_topics else [])]
    for name in ("digit", "mine"):
        cli("recipe", "fit", f"with-{name}", "--from", "keywords", "--set", f"{name}=0.01", *options)
        assert topics.recipes.get(f"with-{name}").weights[name] > 0.1
        topics.recipes.save(Recipe(name, weights={name: 1}, extra={"latest": 0.5}))
    result = topics.study.compare(["digit", "mine"], topics=for_topics, labels="truth")
    assert [one.mean.p10 for one in result.contenders] == [1, 1]
