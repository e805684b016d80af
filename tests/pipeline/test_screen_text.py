"""Text on screen, from the ingest to a search, a link and a mention."""

import csv
import io
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from crosscut import Collection, CrosscutError, Span
from crosscut.base.errors import MediaError
from crosscut.domain import versions
from crosscut.index.screen_text import _real_end
from crosscut.pipeline import screen_text
from crosscut.pipeline.screen_readers import LocalReaders
from crosscut.pipeline.status import TEXT_NOT_INDEXED
from crosscut.screen import weights
from crosscut.screen.reader import ScreenReader
from material import SAMPLES, Recorder, stored_files

HOW = "`crosscut ingest --screen-text` reads it"


@pytest.fixture(scope="module")
def reader():
    with ScreenReader() as reader:
        yield reader


@pytest.fixture
def reads(reader, monkeypatch):
    """The parts that are read from now on, by one reader. A part that is put in `failing` raises that error."""

    class Reads(list):
        failing = {}  # noqa: RUF012

    def read(_readers, path, start, end):
        if error := done.failing.get((path.stem, start)):
            raise error
        done.append((path.stem, start))
        return reader.read(path, start, end)

    done = Reads()
    monkeypatch.setattr(LocalReaders, "read", read)
    monkeypatch.setattr("crosscut.pipeline.screen_readers.cores", lambda: 1)
    monkeypatch.setattr(screen_text, "PART_SECONDS", 40.0)
    return done


@pytest.fixture
def unread(screen_folders, tmp_path):
    with Collection(shutil.copytree(screen_folders / "unread", tmp_path / "unread"), progress=Recorder()) as collection:
        yield collection


def ranked(ranking):
    return [(hit.span, pytest.approx(hit.score, abs=2e-6)) for hit in ranking.hits]


def test_a_strap_is_found_first_by_screen_and_is_never_quoted(on_screen, cli):
    folder = ("-c", on_screen.folder.root)
    for query in ("harbour master bergen", '"master port of bergen"'):
        hit = cli("search", query, *folder, "--json")[0]["targets"][0]
        assert (hit["video"], hit["by"], hit["strength"]) == ("interview", "screen", "strong")
        assert hit["written"]["source"] == "screen" and "Bergen" in hit["written"]["text"]
        assert hit["jump_in"] == hit["frame"] == hit["written"]["start"] == pytest.approx(3.5, abs=0.3)
        assert hit["quote"]["text"] == hit["words"] == "The ferry leaves at noon."
    assert "(on screen) Harbour Master / Port of Bergen" in cli("search", "bergen master", *folder).out
    first = next(csv.DictReader(io.StringIO(cli("search", "bergen", *folder, "--csv").out)))
    assert (first["written_source"], first["written_text"]) == ("screen", "Port of Bergen")
    assert "Bergen" not in first["words"] + first["text"]


def test_phrases_follow_the_recipe_and_can_be_banned(on_screen):
    def videos(query, recipe="default"):
        return {hit.span.video for hit in on_screen.search(query, recipe=recipe).hits}

    assert videos('"harbour master"') == videos('"harbour master"', "screen") == {"interview", "report"}
    assert videos('"harbour master"', "keywords") == set()
    assert videos('harbour -"port of bergen"', "screen") == {"report"}
    assert videos('"survey ice cores"') == set()  # the two slides are never on screen together


def test_a_shot_has_only_the_text_that_is_on_screen_in_it(on_screen):
    shots = on_screen.search("ice cores", recipe=replace(on_screen.recipes.get("screen"), unit="shots")).hits
    assert shots and all(hit.span.video == "lecture" and 29 < hit.span.start < hit.span.end < 71 for hit in shots)


def test_mentions_say_which_source_has_the_words(on_screen, cli):
    found = cli("mentions", "ferry", "-c", on_screen.folder.root, "--json")
    assert [(one["video"], one["source"]) for one in found] == [("interview", "said"), ("lecture", "screen")]
    assert (found[1]["start"], found[1]["end"]) == (70, 100)
    assert "on screen" in cli("mentions", "ferry", "-c", on_screen.folder.root).out
    (mention,) = on_screen.mentions("master port")
    assert (mention.before, mention.text, mention.after) == ("Harbour ", "Master Port", " of Bergen")


@pytest.mark.parametrize("query", ["north sea", "northsea", '"sea survey"'])
def test_words_that_run_together_are_found_whole_and_apart(on_screen, query):
    ranking = on_screen.search(query, recipe="screen")
    assert ranking.hits[0].strength == "strong"
    assert on_screen.match(query, ranking, ranking.hits[0]).written.text == "NorthSea survey"
    assert [one.before + one.text + one.after for one in on_screen.mentions(query)] == ["NorthSea survey"]


def test_a_logo_is_found_once_and_links_nothing(on_screen):
    assert len(list(on_screen.segments("lecture"))) >= 3
    assert [hit.span.video for hit in on_screen.search("fjord news", recipe="screen").hits] == ["lecture"]
    assert [(one.start, one.end) for one in on_screen.mentions("fjord")] == [(0, 100)]
    recipe = replace(on_screen.recipes.get("screen"), same_video=True)
    assert not on_screen.link(Span("lecture", 80, 100), recipe=recipe).hits


def test_a_name_that_is_only_shown_or_is_misspelt_gets_a_note(on_screen):
    assert '"bergen" is on screen' in " ".join(on_screen.mentions("bergen port").notes).lower()
    for notes in (on_screen.mentions("Bregen").notes, on_screen.search("Bregen").notes):
        assert '"bregen" is not on screen, but "bergen" is' in " ".join(notes).lower()


def test_a_phrase_across_two_lines_of_a_logo_lasts_while_both_are_shown():
    logos = [SimpleNamespace(start=0, end=end, searchable=text) for end, text in ((68, "Head of"), (60, "Migration"))]
    assert _real_end(SimpleNamespace(start=0, end=1, text="of\nMigration"), logos) == 60
    assert _real_end(SimpleNamespace(start=70, end=72, text="Migration"), logos) == 72


def test_videos_with_the_same_strap_are_linked(on_screen):
    anchor = Span("interview", 0, 10)
    assert [hit.span.video for hit in on_screen.link(anchor, recipe="screen").hits] == ["report"]
    assert [hit.span.video for hit in on_screen.link(anchor).hits if hit.shares["screen"]] == ["report"]
    assert (
        "screen" not in on_screen.link(anchor, recipe=replace(on_screen.recipes.get("default"), hide="visual")).weights
    )


def test_a_collection_without_it_says_how_to_get_it(unread, topics, cli):
    folder = ("-c", unread.folder.root)
    for arguments in (("--set", "screen=1"), ("--recipe", "screen")):
        assert HOW in cli("search", "bergen", *arguments, *folder, status=2).err
    for command in ("search", "mentions"):
        printed = cli(command, '"port of bergen"', *folder)
        assert HOW in printed.err and HOW not in printed.out
        assert HOW not in cli(command, "ferry", *folder).err
    assert not any(HOW in note for note in topics.search("zeppelin").notes)


def test_switched_off_it_ranks_as_if_never_read_and_comes_back_for_nothing(on_screen, unread, reads):
    on_screen.ingest(screen_text=False)
    anchor = Span("interview", 0, 10)
    assert ranked(on_screen.search("ferry harbour")) == ranked(unread.search("ferry harbour"))
    assert ranked(on_screen.link(anchor)) == ranked(unread.link(anchor))
    assert not on_screen.mentions("bergen") and not on_screen.screen_text.lines("interview")
    assert not on_screen.ingest(screen_text=True).updated
    assert len(on_screen.mentions("bergen")) == 1 and not reads


def test_a_stopped_reading_goes_on_where_it_was_and_a_failure_costs_only_its_part(unread, reads):
    steps = unread.writer.plan(screen_text=True)
    assert {(step.action, step.reason) for step in steps} == {("update", "its text on screen is to be read")}
    before = stored_files(unread)
    reads.failing = {("lecture", 40): KeyboardInterrupt(), ("lecture", 80): KeyboardInterrupt()}
    with pytest.raises(KeyboardInterrupt):
        unread.ingest(screen_text=True)
    assert str(unread.videos.outdated()[0]).startswith("not read: the text on screen of 2 videos")
    unread.repair()  # Its clean-up must spare the part that was read.

    reads.failing = {("lecture", 40): MediaError("it crashed")}
    report = unread.ingest(unread.status()[0].path)
    assert [reason for _, reason in report.partial] == ["its text on screen cannot be read at 0:40-1:20: it crashed"]
    assert [one.name for one in unread.status() if one.state != "ready"] == ["lecture"]
    assert len(unread.mentions("ferry")) == 2

    reads.failing = {}
    assert unread.ingest(update=True).updated == ["lecture"]
    assert sorted(reads) == [("interview", 0), ("lecture", 0), ("lecture", 40), ("lecture", 80), ("report", 0)]
    assert [(one.start, one.end) for one in unread.mentions("ice cores")] == [(30, 70)]
    after = stored_files(unread)
    assert before.items() <= after.items()
    assert [path.stem.partition("-")[0] for path in after.keys() - before.keys()] == ["screen"] * 3


def test_text_is_searchable_batch_by_batch_and_a_stop_leaves_true_states(unread, reads, monkeypatch):
    monkeypatch.setattr(screen_text, "_LEAST_BATCH_PARTS", 0)  # Each of the three videos is then a batch.
    builds, build = [], screen_text.build

    def build_only_once(session):
        if builds:
            raise KeyboardInterrupt
        builds.append(build(session))

    monkeypatch.setattr(screen_text, "build", build_only_once)
    with pytest.raises(KeyboardInterrupt):
        unread.ingest(screen_text=True)
    assert [one.video for one in unread.mentions("bergen")] == ["interview"] and not unread.mentions("ice cores")
    assert [(one.name, one.state, one.reason) for one in unread.status()] == [
        ("interview", "ready", None),
        ("lecture", "ready", TEXT_NOT_INDEXED),
        ("report", "ready", None),
    ]
    (finding,) = (one for one in unread.doctor() if one.fix and "is read, but" in one.message)
    assert "1 video" in finding.message and "`crosscut ingest --screen-text`" in finding.fix
    assert not any("mend" in (one.fix or "") for one in unread.doctor())

    unread.ingest(screen_text=True)
    assert unread.mentions("ice cores") and not any(one.reason for one in unread.status())
    assert len(reads) == len(set(reads))


def test_damaged_or_outdated_text_is_read_again(on_screen, reads, monkeypatch):
    video = on_screen.videos.get("report")
    video.stages.path(video.entry.stages["screen"]).write_bytes(b"damaged")
    assert any("report" in finding.message and finding.fix for finding in on_screen.doctor())
    on_screen.repair()
    assert reads == [("report", 0)] and on_screen.screen_text.lines("report")

    monkeypatch.setitem(versions.VERSIONS, "screen", 2)
    assert [(one.what, one.videos) for one in on_screen.videos.outdated()] == [("the text on screen", 3)]
    path = on_screen.status()[0].path
    assert not on_screen.ingest(path).updated
    assert on_screen.ingest(path, update=True).updated == ["interview"]


def test_a_collection_of_format_1_gains_it_and_redoes_nothing(stored, reads, tmp_path):
    stored.relink(shutil.copy(SAMPLES / "fruit_citrus.mp4", tmp_path))
    files, segments, judgments = stored_files(stored), list(stored.segments()), stored.judgments()
    assert sorted(step.action for step in stored.writer.plan(screen_text=True)) == [*["skip"] * 3, "update"]
    assert stored.ingest(screen_text=True).updated == ["fruit_citrus"]
    assert files.items() <= stored_files(stored).items()
    assert (list(stored.segments()), stored.judgments()) == (segments, judgments)
    assert [one.name for one in stored.status() if one.has_screen_text] == ["fruit_citrus"]
    assert any(note.startswith("text on screen is not read yet") for note in stored.mentions("citrus").notes)


def test_a_missing_reader_is_named_before_anything_is_changed(unread, monkeypatch):
    weights.revision.cache_clear()
    monkeypatch.setattr("crosscut.screen.weights.find_spec", lambda name: None)
    with pytest.raises(CrosscutError, match="install Crosscut again"):
        unread.ingest(screen_text=True)
    assert not unread.screen_text.is_on


def test_text_on_screen_is_counted_apart_and_named_when_the_recipe_passes_it_over(on_screen):
    assert on_screen.mentions("ferry").counts_by_source == {"said": {"interview": 1}, "screen": {"lecture": 1}}
    assert [one.source for one in on_screen.mentions("ferry", source="screen")] == ["screen"]
    assert any("gives screen no weight" in note for note in on_screen.search("bergen", recipe="keywords").notes)
