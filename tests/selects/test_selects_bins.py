"""Keeping, trimming and ordering selects, and getting them back."""

import json

import pytest

from crosscut import CrosscutError, Span
from crosscut.formats.backup import Edit
from numbered_footage import SENTENCES
from people_files import backup, empty


def order(collection, bin=None):
    return [select.name for select in collection.selects.all(bin)]


def test_a_select_is_kept_and_listed_and_is_no_anchor_or_judgment(footage, select):
    (added,) = select("add", "pal", "10:00:02:12", "4.5", "--bin", "paint", "--note", "for the\nopening")
    wanted = {"video": "pal", "start": 2.48, "end": 4.5, "bin": "paint", "note": "for the opening"}
    assert added.items() >= (wanted | {"text": SENTENCES[1][2], "in": "10:00:02:12", "out": "10:00:04:13"}).items()
    assert select("add", "pal", "2.48", "4.5", "--bin", "paint") == select("list") == [added]
    assert (footage.queries.anchors(), footage.judgments()) == ([], [])
    assert select("remove", "pal", "2.48", "4.5") == [added] and select("list") == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("add pal 1 60", "pal ends at 0:08"),
        ("add pel 1 2", "pel"),
        ("add pal 1", "give START END"),
        ("add pal 11:00:00:00 2", "its timecodes run from 10:00:00:00 to 10:00:08:00"),
        ("add drop 01:01:00;00 5", "there is no timecode"),
        ("add film 1 --sentence", "nothing is said"),
        ("add radio 1 --shot", "has no pictures"),
        ("list --bin fery", "did you mean ferry?"),
        ("remove 1", "the bins ferry and whale each have a select 1"),
        ("remove 7 --bin ferry", "there is no select '7'"),
        ("remove --all", "--bin NAME --all"),
        ("trim 1 --bin ferry --start +9w", "would leave nothing"),
        ("trim 1 --bin ferry --start -1w", "nothing is said earlier"),
        ("trim 1 --bin ferry --end +2", "such as +2w"),
        ("move 1 --bin ferry --to 3 --to-bin whale", "run from 1 to 2"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(footage, select, words, message):
    before = [footage.selects.add(Span("pal", 0.4, 2), "ferry"), footage.selects.add(Span("pal", 5, 7), "whale")]
    assert message in select(*words.split(), status=2).err
    assert footage.selects.all() == before


def test_trimming_by_words_frames_and_timecodes(select):
    (kept,) = select("add", "pal", "3.5", "--sentence")
    assert (kept["start"], kept["end"], kept["text"]) == pytest.approx(SENTENCES[1], abs=0.01)
    assert select("trim", "1", "--start", "+2w", "--end", "-5w")[0]["text"] == "painted the old lighthouse"
    assert select("trim", "1", "--start", "-3w")[0]["text"] == "morning. Dr. Lee painted the old lighthouse"
    select("add", "drop", "01:00:59;29", "01:01:01;00")
    (moved,) = select("trim", "2", "--start", "+1f", "--end", "-2f")
    assert (moved["in"], moved["out"]) == ("01:01:00;02", "01:01:00;28")
    (moved,) = select("trim", "2", "--start", "01:00:58;00", "--end", "+999s")
    assert (moved["in"], moved["out"]) == ("01:00:58;00", "01:01:03;22")


def test_a_hit_gives_the_whole_sentence_that_matched(footage):
    for query in ('"old lighthouse"', "lighthouse painted"):
        ranking = footage.search(query, recipe=footage.recipes.adjusted(footage.recipes.get("default"), ["visual=0"]))
        hit = ranking.hits[0]
        span = footage.selects.matched(hit, footage.match(query, ranking, hit))
        assert footage.describe(span).text.endswith(SENTENCES[1][2])
        assert span.start in (0.5, 2.5) and (span.start == 2.5 or '"' not in query)


def test_each_change_can_be_undone(footage, select, cli):
    for number, name in enumerate("abcd"):
        footage.selects.add(Span("pal", number, number + 1), name=name)
    states = [select("list")]
    for words in ("move d --to 1", "move 2 --to-bin other", "name b beta", "note c good", "trim d --end +1f"):
        select(*words.split(), "--bin", "selects")
        states.append(select("list"))
    assert [(one["bin"], one["name"], one["note"]) for one in states[-1]] == [
        ("other", "a", ""),
        ("selects", "d", ""),
        ("selects", "beta", ""),
        ("selects", "c", "good"),
    ]
    with pytest.raises(CrosscutError, match="there is a bin other already"):
        footage.selects.rename_bin("selects", "other")
    cli("select", "rename-bin", "selects", "rough", "-c", footage.folder.root)
    states.append(select("list"))
    assert len(select("remove", "--all", "--bin", "rough")) == 3
    for state in reversed(states):
        footage.history.undo(footage.selects.latest_change().id)
        assert select("list") == state


def test_selects_come_back_from_export_judgments(footage, select, cli, tmp_path):
    for number, name in enumerate("abc"):
        footage.selects.add(Span("pal", number, number + 1), "two" if name == "b" else "one", name, f"on {name}")
    footage.selects.move(footage.selects.find("c"), 1)
    listed, file = select("list"), backup(footage, tmp_path / "backup.json")
    footage.close()
    footage.folder.user_data.unlink()
    cli("import", "judgments", file, "-c", footage.folder.root)
    assert select("list") == listed and order(footage) == ["c", "a", "b"]
    footage.selects.remove(footage.selects.find("a"))
    footage.exchange.import_judgments(file)
    assert order(footage) == ["c", "b"]


def test_selects_follow_a_video_that_has_another_name_in_another_collection(footage, tmp_path):
    footage.selects.add(Span("pal", 1, 2), name="a")
    other = empty(tmp_path / "other")
    other.storage.user_data.identities.register("tape_7", footage.videos.get("pal").entry.content, 8.0)
    other.exchange.import_judgments(backup(footage, tmp_path / "backup.json"))
    (entry,) = other.selects.log()
    assert (entry.span, entry.problem) == (Span("tape_7", 1, 2), "its video is not in the collection")


def test_selects_with_one_place_can_still_be_reordered(footage):
    rows = [(name, "selects", "pal", 1.0, 2.0, name, "", 5) for name in "abc"]
    footage.storage.user_data.rows.write(Edit("selects", None, row) for row in rows)
    footage.selects.move(footage.selects.find("c"), 1)
    assert order(footage) == ["c", "a", "b"]


def test_a_backup_with_an_impossible_select_is_refused(footage, tmp_path):
    footage.selects.add(Span("pal", 1, 2))
    document = json.loads(footage.exchange.export_judgments())
    document["selects"][0]["place"] = 2**70
    (tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(CrosscutError, match="impossible bin or place"):
        footage.exchange.import_judgments(tmp_path / "bad.json")
