import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut.domain.corrections import CorrectedWord, Correction
from crosscut.domain.transcripts import Word
from crosscut.text.overlay import occurrences, occurrences_at, overlaid


def spoken(text, start=0.0):
    """A word every half second. A bar divides words that have no space between them."""
    texts = re.findall(r" ?[^ |]+", " " + text)
    return [Word(start + n / 2, start + n / 2 + 0.4, one) for n, one in enumerate(texts)]


def correction(words, old, new, only=None, rows=False):
    edited = overlaid(words, (), are_rows=rows).edited
    places = tuple(map(edited.place_of, occurrences(edited, old, new)))
    return Correction("v", f"{old}>{new}", 1, old, new, only is None, places if only is None else (places[only],))


def corrected(words, *corrections, recognised=True):
    return overlaid(words, corrections, range(len(words) * recognised)).edited


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ('Open Andy, then "Andy".', "Andy", "ANDI", 'Open ANDI, then "ANDI".'),
        ("Andy's and Andy’s dandy Andys", "Andy", "ANDI", "ANDI's and ANDI’s dandy Andys"),
        ("An Andy-based test", "andy", "ANDI", "An ANDI-based test"),
        ("Ask Mark to mark it, MARK.", "Mark", "Marc", "Ask Marc to mark it, Marc."),
        ("ask andy now", "Andy", "ANDI", "ask ANDI now"),
        ("ASK ANDY NOW", "andy", "Andi", "ASK ANDI NOW"),
        ("Their is one. So their is.", "their", "there", "There is one. So there is."),
        ("Apple pie is good", "Apple", "apple", "apple pie is good"),
        ("Eye phones ring", "eye phones", "iPhones", "iPhones ring"),
        ("I can. It's what I can't, it is", "can", "may", "I may. It's what I can't, it is"),
        ("It's what it is", "it", "that", "It's what that is"),
        ("We have 5, 5.5 and 1,500", "5", "9", "We have 9, 5.5 and 1,500"),
        ("Use and, he now and. He left", "and he", "ANDI", "Use ANDI now and. He left"),
        ("In the US. Join us", "US", "U.S.", "In the U.S. Join us"),
        ("John Smith and Smith", "Smith", "John Smith", "John Smith and John Smith"),
        ("So a.b* is (a+b)", "a+b", r"\1 & <c>", r"So a.b* is (\1 & <c>)"),
        ("So, um, we go um. Um, yes. Um. No, um.", "um", "", "So, we go. Yes. No."),
        ('He said "um, no" (um) um um now', "um", "", 'He said "no" now'),
        ("Um", "um", "", ""),
        ("Ann's here, Ann", "Ann", "", "Ann's here,"),
        ("今日|は|東|京都|に行く。", "東京", "京", "今日は京都に行く。"),
        ("今日は東京に行く。", "東京", "", "今日はに行く。"),
        ("Un café, l'Andy, cafe", "café", "thé", "Un thé, l'Andy, cafe"),
    ],
)
def test_whole_words_are_replaced_and_their_surroundings_kept(text, old, new, result):
    words = spoken(text)
    edited = corrected(words, correction(words, old, new))
    assert edited.text.strip() == result
    assert any(isinstance(word, CorrectedWord) for word in edited.words) == bool(result)


def test_times_are_kept_and_shared():
    words = spoken("Use the and he tool at web aim now.")
    joined = corrected(words, correction(words, "the and he tool", "the ANDI tool")).words
    assert joined[:4] == [*words[:2], CorrectedWord(1.0, 1.9, " ANDI", "and he"), words[4]]
    same = corrected(words, correction(words, "web aim", "Web AIM")).words
    assert [(word.start, word.end) for word in same] == [(word.start, word.end) for word in words]
    divided = corrected(words, correction(words, "now", "no way")).words
    assert [(word.start, word.end, word.text) for word in divided[-2:]] == [(4, 4.133, " no"), (4.133, 4.4, " way.")]


def test_a_phrase_does_not_run_across_a_silence():
    words = [*spoken("and"), *spoken("he", 40)]
    assert not correction(words, "and he", "ANDI").places


def test_a_correction_can_be_corrected_and_remembers_what_was_heard():
    words = spoken("Open Andy now")
    first = correction(words, "Andy", "ANDY")
    second = correction(corrected(words, first).words, "ANDY", "ANDI")
    assert corrected(words, first, second).words[1] == CorrectedWord(0.5, 0.9, " ANDI", "Andy")


TWO = "First we start up Andy from the toolbar, and later on we thank Andy for all his help."


@pytest.mark.parametrize(
    ("again", "start", "result"),
    [
        (TWO, 0.3, "up ANDI from"),
        (TWO, 25, "up ANDI from"),
        (TWO, -6, "up ANDI from"),  # The other Andy is now at its time.
        (TWO.replace("we start up", "we started").replace("toolbar", "tool bar"), 0.5, "started ANDI from"),
        (TWO.replace("up Andy", "up and he"), 0, "up ANDI from"),
        (TWO.replace("up Andy", "up Andie"), 0, "up ANDI from"),
        (TWO.replace("up Andy", "up ANDI"), 0, "up ANDI from"),
        (TWO.replace("up Andy", "up"), 0, "up from"),
        ("Something else is said, and later on we thank Andy for all his help.", 0, "Something else is said"),
    ],
)
def test_one_place_is_found_again_in_other_words_and_times_and_no_other_is_taken(again, start, result):
    made = correction(spoken(TWO, 10), "Andy", "ANDI", only=0)
    text = corrected(spoken(again, 10 + start), made).text
    assert result in text and "thank Andy for" in text


def test_other_words_that_a_person_wrote_in_that_place_are_kept():
    made, rewritten = correction(spoken(TWO), "Andy", "ANDI", only=0), spoken(TWO.replace("up Andy", "up JAWS"))
    assert "up JAWS from" in corrected(rewritten, made, recognised=False).text


def test_one_of_several_equal_words_stays_the_same_one():
    words = spoken("He said no no no no to that")
    made = correction(words, "no", "now", only=1)
    for shift in (0, 0.3, -0.4):
        assert corrected(spoken("He said no no no no to that", shift), made).text == " He said no now no no to that"


def test_a_typed_time_means_one_word_or_says_which_it_could():
    edited = corrected(spoken("a no no b c d e f g h no"))
    found = occurrences(edited, "no", "now")
    meant = {time: [group[0] for group in occurrences_at(edited, found, time)] for time in (0.5, 1.2, 0, 7, 20)}
    assert meant == {0.5: found[:1], 1.2: found[1:2], 0: found[:2], 7: found[2:], 20: []}


def test_overlapping_rows_repeat_one_place():
    rows = [Word(0, 30, " Andy came. Then we ran Andy twice"), Word(15, 45, " we ran Andy twice and met Andy")]
    edited = overlaid(rows, (), are_rows=True).edited
    groups = occurrences_at(edited, occurrences(edited, "ran Andy", "ran ANDI"), 5)
    assert [len(group) for group in groups] == [2]
    made = replace(correction(rows, "ran Andy", "ran A N D I", rows=True), whole_video=False)
    texts = [row.text for row in overlaid(rows, [made], are_rows=True).edited.words]
    assert texts == [" Andy came. Then we ran A N D I twice", " we ran A N D I twice and met Andy"]


@given(
    st.lists(st.sampled_from(["um", "Um,", "um.", '"um', "(um)", "go", "Go,", "go.", "on", "um-go"]), max_size=12),
    st.sampled_from(["um", "um go", "go um"]),
    st.sampled_from(["", "x", "x y z"]),
    st.booleans(),
)
def test_no_other_word_is_lost_or_moved(texts, old, new, in_one_row):
    words = [Word(0, 9, " " + " ".join(texts))] if in_one_row else spoken(" ".join(texts))
    made = correction(words, old, new, rows=in_one_row)
    edited = overlaid(words, [made], are_rows=in_one_row).edited
    before, after = (re.findall(r"\w+", text.lower()) for text in (" ".join(texts), edited.text))
    for word in ("um", "go", "on", "x"):
        change = new.split().count(word) - old.split().count(word)
        assert after.count(word) == before.count(word) + change * len(made.places)
    assert edited.sources == sorted(edited.sources)
    assert all(isinstance(word, CorrectedWord) or word in words for word in edited.words)
