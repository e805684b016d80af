"""Catalogue fields in a collection: importing and undoing, filtering, searching, the backup and the command line."""

from dataclasses import replace

import pytest

from catalogues import recent_sport, video, write_catalogue
from crosscut import Collection, CrosscutError, Recipe, Span
from material import ranker_with
from people_files import backup, empty, write

WHERE = "series=sport date>=2018"
ANCHOR = Span(video(5), 0, 20)


@pytest.fixture
def catalogued(topics, tmp_path):
    topics.fields.import_catalogue(write_catalogue(tmp_path / "catalogue.csv"))
    return topics


def undo(collection, id):
    collection.history.apply(collection.history.plan_undo(id))


def scored(hits):
    return [(hit.span, hit.score) for hit in hits]


def test_an_import_can_be_repeated_corrected_and_undone(topics, tmp_path):
    fields, first, second = topics.fields, video(0), video(1)
    sheet = write(tmp_path / "a.csv", ["file,title,series", f"{first},One,Sport", f"{second},Two,News", "gone,x,y"])
    report = fields.import_catalogue(sheet)
    assert (report.videos, len(report.unmatched), len(report.without_record)) == ([first, second], 1, 98)
    assert not fields.import_catalogue(sheet).effect and len(topics.history.changes()) == 1

    fields.import_catalogue(write(tmp_path / "b.csv", ["file,rights,title", f"{first},ours,"]))
    fields.import_catalogue(write(sheet, ["file,title,series", f"{first},Uno,"]))
    assert fields.all() == {
        first: {"title": ("Uno",), "rights": ("ours",)},
        second: {"title": ("Two",), "series": ("News",)},
    }
    with pytest.raises(CrosscutError, match=f"the field title of {first} has been altered since: undo change 3"):
        undo(topics, 1)
    undo(topics, 3)
    undo(topics, 1)
    assert fields.all() == {first: {"rights": ("ours",)}}
    fields.import_catalogue([sheet], replace=True)
    assert fields.all() == {first: {"title": ("Uno",)}}


def test_a_file_with_a_mistake_changes_nothing(topics, tmp_path):
    dated = write(tmp_path / "dated.csv", ["file,date", f"{video(0)},01/02/2024"])
    with pytest.raises(CrosscutError, match="--dates dmy"):
        topics.fields.import_catalogue([write_catalogue(tmp_path / "good.csv"), dated])
    assert not topics.fields.all() and not topics.history.changes()


@pytest.mark.parametrize(("asked", "unit"), [(ANCHOR, "segments"), ("glacier", "segments"), ("glacier", "shots")])
def test_where_gives_the_exact_top_among_the_matching_videos(catalogued, tmp_path, asked, unit):
    shots = (f"{video(n)} {start} {start + 10}" for n in range(100) for start in (0, 10, 20))
    catalogued.exchange.import_shots(write(tmp_path / "shots.txt", ["video starttime endtime", *shots]))
    ranker, recipe = ranker_with(catalogued, 10), Recipe(unit=unit)
    expected = [hit for hit in ranker.rank(asked, recipe, 300, exact=True).hits if hit.span.video in recent_sport()]
    assert len(expected) >= 4
    assert scored(ranker.rank(asked, replace(recipe, where=WHERE), 4).hits) == scored(expected[:4])


def test_where_follows_the_fields_when_another_process_changes_them(catalogued, tmp_path):
    def found():
        return {hit.span.video for hit in catalogued.link(ANCHOR, 100, Recipe(where=WHERE)).hits}

    assert found() == recent_sport()
    with Collection(catalogued.folder.root) as other:
        other.fields.import_catalogue(write(tmp_path / "fix.csv", ["file,date", f"{video(0)},2019-06-25"]))
        assert found() == recent_sport() | {video(0)}
        undo(other, 2)
    assert found() == recent_sport()


@pytest.mark.parametrize(
    ("where", "count", "note"),
    [
        ("series!=sport", 70, ""),
        ("lacks:series", 10, ""),
        ("series='evening news' title~8", 5, ""),
        ("series=sprt", 0, "no video has series='sprt': did you mean 'Sport'?"),
        ('series="x\' OR 1=1; DROP TABLE fields --"', 0, "its values are 'Evening News', 'Nature', 'Sport'"),
        ("date>2030", 0, "its values run from 2010-06-25 to 2019-06-25"),
        ("series>5", 0, "left out 90 videos whose series"),
        ("series=sport series=nature", 0, "no video meets all of series=sport series=nature"),
    ],
)
def test_where_says_why_videos_are_missing(catalogued, where, count, note):
    notes = []
    assert len(catalogued.fields.matching(where, notes)) == count
    assert note in " ".join(notes) and bool(notes) == bool(note)


def test_where_is_saved_and_pooled_with_a_recipe(catalogued):
    with pytest.raises(CrosscutError, match="not a condition"):
        catalogued.recipes.save(Recipe("recent", where="sport"))
    catalogued.recipes.save(Recipe("recent", where=WHERE))
    anchor = catalogued.make_anchor(ANCHOR)
    pool = catalogued.study.make_pool("first", ["recent"], depth=5)
    assert len(pool.targets[anchor.id]) == 5 and {span.video for span in pool.targets[anchor.id]} <= recent_sport()


@pytest.mark.parametrize("query", ["raced the rez", '"racing the rez"'])
def test_a_search_finds_a_title_once_and_does_not_quote_it_as_said(catalogued, query):
    ranking = catalogued.search(query)
    (hit,) = ranking.hits
    match = catalogued.match(query, ranking, hit)
    assert (hit.span, hit.strength, match.by, match.is_spoken) == (Span(video(1), 0, 30), "strong", "catalogue", False)
    assert (match.written.label, match.written.text) == ("catalogue: title", "Racing the Rez")
    assert "Rez" not in match.words


def test_a_field_lifts_the_moments_of_its_video(catalogued):
    assert catalogued.search("harbour number6").hits[0].span.video != video(1)
    assert catalogued.search("harbour runners").hits[0].span.video == video(1)


def test_mentions_list_catalogue_text_as_such(catalogued):
    (mention,) = catalogued.mentions("21 runners")
    assert (mention.video, mention.label, mention.start, mention.end) == (video(1), "catalogue: description", 0, 70)
    assert (mention.before, mention.text, mention.after) == ("Shot in Tromsø. ", "Twenty one runners", " train.")
    assert not catalogued.mentions("rez 2011")  # these words end one field and start the next
    assert set(catalogued.mentions("programme", where=WHERE).counts) == recent_sport()


def test_a_catalogue_changes_neither_the_models_nor_what_it_does_not_match(topics, tmp_path):
    def rankings():
        return [scored(topics.link(ANCHOR).hits), scored(topics.search("glacier number3").hits)]

    before, manifest = rankings(), topics.folder.manifest.read_bytes()
    topics.fields.import_catalogue(write_catalogue(tmp_path / "catalogue.csv"))
    assert rankings() == before and topics.search("rez").hits
    undo(topics, 1)
    assert rankings() == before and not topics.search("rez").hits
    assert topics.folder.manifest.read_bytes() == manifest


def test_a_damaged_index_of_the_fields_is_made_again(catalogued):
    assert catalogued.mentions("rez")
    catalogued.close()
    (index,) = catalogued.folder.field_text.glob("*.safetensors")
    index.write_bytes(index.read_bytes()[:100])
    assert len(catalogued.mentions("rez")) == 1


def test_fields_come_back_from_export_judgments(catalogued, tmp_path):
    fields, saved = catalogued.fields.all(), backup(catalogued, tmp_path / "backup.json")
    catalogued.close()
    catalogued.folder.user_data.unlink()
    catalogued.exchange.import_judgments(saved)
    assert catalogued.fields.all() == fields and set(catalogued.fields.matching(WHERE)) == recent_sport()
    undo(catalogued, 1)
    assert not catalogued.fields.all()


def test_fields_follow_a_video_that_has_another_name_elsewhere(stored, tmp_path):
    stored.fields.import_catalogue(write(tmp_path / "a.csv", ["file,title", "fruit_citrus.mp4,Lemons"]))
    content = stored.videos.get("fruit_citrus").entry.content
    with empty(tmp_path / "other") as other:
        other.storage.user_data.identities.register("renamed", content, 60)
        other.exchange.import_judgments(backup(stored, tmp_path / "backup.json"))
        assert other.fields.titles() == {"renamed": "Lemons"}


def test_removing_a_video_erases_its_fields(catalogued, tmp_path):
    saved = backup(catalogued, tmp_path / "backup.json")
    assert catalogued.mentions("rez")
    catalogued.remove(video(1))
    catalogued.exchange.import_judgments(saved)
    files = [path for path in catalogued.folder.root.rglob("*") if path.is_file()]
    assert [path for path in files if b"runners" in path.read_bytes()] == []
    assert len(catalogued.fields.all()) == 89 and not catalogued.mentions("rez")


def test_the_command_line_imports_filters_and_shows_titles(topics, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))
    assert "needs a catalogue" in cli("status", "--where", WHERE, status=2).err
    sheet = write_catalogue(tmp_path / "catalogue.csv")
    sheet.write_text(sheet.read_text() + "\nlost.mp4,Lost,,,")
    said = cli("import", "catalogue", sheet).err
    assert "1 row matched no video" in said and "line 92 ('lost.mp4')" in said and "no row for 10 videos" in said

    listed = cli("status", "--where", "series=sport", "--where", "date>=2018", "--json")["videos"]
    assert {one["name"] for one in listed} == recent_sport() and "timecode" in listed[0]
    assert listed[0]["fields"] == {"title": "Programme 18", "series": "Sport", "date": "2018-06-25"}
    for command in (["link", video(5), 0, 20], ["search", "glacier"], ["mentions", "glacier"]):
        rows = cli(*command, "--where", WHERE).out
        named = {word for word in rows.split() if word[2:6] == "_000"} - {video(5)}
        assert named and named <= recent_sport()
        assert "did you mean series?" in cli(*command, "--where", "serie=sport", status=2).err
    table = cli("search", "lemon groves").out
    assert "(catalogue: title) [/b] Lemon" in table and "\x1b" not in table and "Racing the Rez" in cli("status").out
    assert "whole video  catalogue: title" in cli("mentions", "rez").out


def test_where_takes_either_of_two_values_and_the_title_that_is_shown(topics, tmp_path):
    one, two, three = (video(n) for n in range(3))
    rows = [f"{one},Côte,Sport,2018", f"{two},Ice,Evening News,2019", f"{three},Sea,a|b news,2020"]
    topics.fields.import_catalogue(write(tmp_path / "a.csv", ["file,Programme Title,notes,date", *rows]))
    matching, notes = topics.fields.matching, []
    assert matching("title~cote") == [one] and matching("has:title") == [one, two, three]
    assert matching('notes=sport|"evening news"') == matching("date=2018..2019") == [one, two]
    assert matching('notes!=sport|"evening news" has:notes') == matching('notes="a|b news"') == [three]
    assert matching("date=..2018|2020..") == [one, three]
    assert matching("title=ice|sae", notes) == [two] and not matching("date=2018-2019", notes)
    assert "no video has title='sae'" in notes[0] and "a range is written 2018..2019" in notes[1]


def test_mentions_keep_what_is_said_apart_from_the_catalogue(topics, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))
    said = cli("mentions", "glacier", "--count", "--json")
    assert "import catalogue" in cli("mentions", "glacier", "--source", "catalogue", status=2).err
    name, count = said[0]["video"], said[0]["mentions"]
    topics.fields.import_catalogue(write(tmp_path / "a.csv", ["file,title", f"{name},The Glacier"]))
    counts = cli("mentions", "glacier", "--count", "--json")
    assert counts[0] == {"video": name, "mentions": count + 1, "said": count, "catalogue": 1}
    assert f": {sum(one['mentions'] for one in said):,} said, 1 in the catalogue" in cli("mentions", "glacier").err
    assert cli("mentions", "glacier", "--count", "--source", "said", "--json") == said
    assert cli("mentions", "glacier", "--source", "catalogue", "--json") == [
        {"video": name, "start": None, "end": None, "text": "Glacier", "source": "catalogue", "field": "title"}
    ]
    assert f'"{name}","","","Glacier","catalogue","title"' in cli("mentions", "glacier", "--csv").out


def test_a_search_says_when_its_recipe_gives_no_weight_to_the_fields_that_have_the_words(catalogued):
    def is_noted(query, weights, where=""):
        notes = catalogued.search(query, recipe=Recipe(weights=weights, where=where)).notes
        return any("gives catalogue no weight" in note for note in notes)

    assert is_noted("racing rez", {"keywords": 1})
    assert not is_noted("racing glacier", {"keywords": 1}) and not is_noted("rez", {"keywords": 1}, "series=sport")
    assert not is_noted("rez", {"keywords": 1, "catalogue": 1}) and not is_noted("rez", {"keywords": 1, "catalogue": 0})
