"""The check's reasoning, on speech whose words and times are made up. No recogniser runs here."""

import random
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosscut.base import serial
from crosscut.domain.analysis import Written
from crosscut.domain.transcript_choice import Retiming
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.audio import Audio
from crosscut.speech.checking.checker import Checker
from crosscut.speech.checking.retiming import clock_origin, retimed
from crosscut.speech.checking.samples import first_stretches, samples_of
from crosscut.speech.checking.unspoken import credit_cues, outspoken, silent_cues, thin_cues
from crosscut.speech.checking.verdict import Verdict
from crosscut.speech.intervals import total
from material import ROOT

ENGLISH = [f" {word}" for word in re.findall("[a-z]+", (ROOT / "sample_data/scripts.toml").read_text().lower())]
JAPANESE = ["".join(pair) for pair in product("山川海空雨火水木金土日月花鳥風雪", "はがをにのとでもへやかなるた")]


def talk(seconds, seed=0, vocabulary=ENGLISH):
    """Sentences of random words, with pauses between them. Words are as common as in the sample videos."""
    chance, at, sentences = random.Random(seed), 1.0, []
    while at < seconds:
        texts = chance.choices(vocabulary, k=chance.randint(7, 13))
        words = tuple(Word(at + 0.35 * n, at + 0.35 * (n + 1), text) for n, text in enumerate(texts))
        sentences.append(Cue(at, words[-1].end, "".join(word.text for word in words).strip(), words))
        at = words[-1].end + chance.uniform(0.3, 1.5)
    return sentences


def subtitles(said, move=lambda time: time):
    return [Cue(move(cue.start), move(cue.end + 0.2), cue.text) for cue in said]


def check(said, cues, language="en", confidence=0.9, heard=None):
    """`heard` gains the stretches that are listened to."""
    speech, heard = [(cue.start, cue.end) for cue in said], [] if heard is None else heard

    def hear(stretches):
        heard.extend(stretches)
        words = [word for cue in said for word in cue.words if any(a <= word.start < b for a, b in stretches)]
        return samples_of(stretches, [(Cue(0, 0, "", tuple(words)), confidence)])

    checker = Checker(speech, {language: 0.95}, hear(first_stretches(speech)), hear)
    return checker.check(Written("transcript", language, tuple(cues)), clock_origin(cues, said[-1].end + 1, None))


def worst_error(said, cues, verdict):
    return max(abs(verdict.retiming(cue.start) - true.start) for cue, true in zip(cues, said, strict=True))


@pytest.mark.parametrize("offset", [-0.4, 0, 0.4])
def test_a_right_transcript_stays_and_costs_one_window(offset):
    said, heard = talk(600), []
    verdict = check(said, subtitles(said, lambda time: time + offset), heard=heard)
    assert (verdict.finding, verdict.retiming, verdict.is_loose) == ("agrees", Retiming(), False)
    assert total(heard) < 30


@settings(max_examples=8)
@given(st.sampled_from([1, 25 / 24, 24 / 25, 25 / 23.976, 23.976 / 25, 30 / 25]), st.floats(2, 500), st.integers(0, 99))
def test_any_offset_and_frame_rate_is_undone_within_three_windows(rate, offset, seed):
    said, heard = talk(600, seed), []
    cues = subtitles(said, lambda time: time * rate + offset)
    assert worst_error(said, cues, check(said, cues, heard=heard)) < 0.5
    assert total(heard) < 90


def test_the_slow_drift_from_24_to_23_976_frames_is_found_in_a_film():
    said = talk(5400)
    cues = subtitles(said, lambda time: 3600 + time / 1.001)
    verdict = check(said, cues)
    assert worst_error(said, cues, verdict) < 0.3
    assert str(verdict.retiming).startswith("its times count from 1:00:00, and its times are scaled by 1.0010, from 24")


@pytest.mark.parametrize("rates", [(25, 23.976), (25, 24), (23.976, 25), (24, 25)])
def test_a_long_video_tells_24_frames_from_23_976(rates):
    said = talk(900)
    verdict = check(said, subtitles(said, lambda time: time * rates[1] / rates[0]))
    assert verdict.retiming.frame_rates == rates
    # Later stages are found by a key of the verdict, whether it was just made or was stored.
    assert serial.key(serial.load(Verdict, serial.dump(verdict))) == serial.key(verdict)


def test_an_excerpt_takes_its_part_of_the_whole_programmes_transcript():
    whole = talk(900)
    first = whole[100].start - 1
    said = retimed(whole[100:120], Retiming(offset=-first))
    moved = retimed(subtitles(whole), check(said, subtitles(whole)).retiming)
    assert moved[0].text == said[0].text and 0.5 < moved[0].start <= 1


def test_a_script_without_spaces_is_checked_too():
    said = talk(120, vocabulary=JAPANESE)
    cues = subtitles(said, lambda time: time + 9)
    assert worst_error(said, cues, check(said, cues, "ja")) < 0.3
    assert check(said, subtitles(talk(120, 1, JAPANESE)), "ja").finding == "other programme"


@pytest.mark.parametrize("seed", range(4))
def test_live_captions_are_used_and_lose_most_of_their_lag(seed):
    said, chance, cues = talk(300, seed), random.Random(seed), []
    for cue in said:
        lag = chance.uniform(4, 9)
        words = [word.text if chance.random() < 0.6 else " reworded" for word in cue.words]
        cues.append(Cue(cue.start + lag, cue.end + lag, "".join(words)))
    verdict = check(said, cues)
    assert verdict.finding == "agrees" and verdict.is_loose and -9 < verdict.retiming.offset < -4


def test_an_episode_that_shares_its_opening_and_ending_is_another_programme():
    said, other = talk(120), talk(120, 1)
    cues = [cue for cue in said if not 20 < cue.start < 100] + [cue for cue in other if 25 < cue.start < 95]
    assert check(said, subtitles(sorted(cues, key=lambda cue: cue.start))).finding == "other programme"


def test_a_transcript_with_a_break_that_the_video_lacks_is_of_another_cut():
    said = talk(600)
    assert check(said, subtitles(said, lambda time: time + 40 * (time > 300))).finding == "other cut"


@pytest.mark.parametrize(("seconds", "step", "offset"), [(40, 4.8, 0), (40, -3, 0), (600, 2, 0), (600, -3.7, 8)])
def test_a_word_for_word_transcript_whose_lag_has_a_small_step_is_of_another_cut(seconds, step, offset):
    said = talk(seconds)
    middle = len(said) // 2
    before = subtitles(said[:middle], lambda time: time + offset)
    assert check(said, before + subtitles(said[middle:], lambda time: time + offset + step)).finding == "other cut"


@pytest.mark.parametrize("seconds", [40, 300])
@pytest.mark.parametrize("seed", range(4))
def test_word_for_word_live_captions_are_not_of_another_cut(seconds, seed):
    said, chance = talk(seconds, seed), random.Random(seed)
    cues = [retimed(subtitles([cue]), Retiming(offset=chance.uniform(3, 7)))[0] for cue in said]
    assert check(said, cues).finding == "agrees"


def test_one_mistimed_cue_among_right_ones_is_no_step():
    said = talk(40)
    for place in range(2, len(said) - 2):
        cues = subtitles(said)
        cues[place] = replace(cues[place], start=cues[place].start + 3, end=cues[place].end + 3)
        verdict = check(said, cues)
        assert (verdict.finding, verdict.retiming) == ("agrees", Retiming())


@pytest.mark.parametrize("offset", [-2.5, 2.5, 4])
@pytest.mark.parametrize("place", [3, 4, 5])
def test_a_single_mistimed_cue_is_moved(place, offset):
    said = talk(40)
    cues = subtitles([said[place]], lambda time: time + offset)
    assert worst_error([said[place]], cues, check(said, cues)) < 0.5


@pytest.mark.parametrize("offset", [-2.5, 0, 2.5])
def test_a_cue_of_a_few_words_is_placed_wherever_the_samples_divide_it(offset):
    said = talk(40)
    words = [word for cue in said for word in cue.words]
    for first in range(12, 60, 3):
        own = words[first : first + 5]
        cue = Cue(own[0].start, own[-1].end, "".join(word.text for word in own).strip())
        cues = subtitles([cue], lambda time: time + offset)
        verdict = check(said, cues)
        assert worst_error([cue], cues, verdict) < 0.8 and (offset or verdict.retiming == Retiming())


def test_a_right_cue_whose_words_are_said_twice_stays():
    said = talk(90)
    sampled, _ = first_stretches([(cue.start, cue.end) for cue in said])[0]
    source = next(cue for cue in said if cue.end > sampled)
    said.append(retimed([source], Retiming(offset=100 - source.start))[0])
    said += retimed(talk(12, 1), Retiming(offset=said[-1].end))
    repeated = next(cue for cue in said if cue.start == 100)
    assert check(said, subtitles([repeated])).retiming == Retiming()


def test_a_corrected_name_is_not_moved_to_where_it_was_recognised_rightly():
    said = "we asked christine lagard about prices and christine lagarde said that they would fall again soon"
    words = tuple(Word(1 + 0.5 * n, 1.5 + 0.5 * n, f" {text}") for n, text in enumerate(said.split()))
    assert check([Cue(1, 9, "", words)], [Cue(2, 3, "Christine Lagarde")]).retiming == Retiming()


@pytest.mark.parametrize(
    "text",
    [
        "Subtitles by ExampleSubs",
        "== sync, corrected by anon ==",
        "Closed captioning provided by the network",
        "Advertise your product or brand here",
        "www.example.org",
        "Untertitel im Auftrag des Senders",
        "Sous-titres réalisés par la communauté",
        "字幕：某某",
    ],
)
def test_a_credit_or_an_advert_counts_only_if_it_is_heard(text):
    cue = Cue(2, 5, text)
    assert credit_cues([cue, Cue(6, 9, "Row, row, row your boat"), Cue(9, 12, "Subtitles help by default")]) == [cue]
    for heard, left_out in (("", [cue]), (" The ferry leaves at nine", [cue]), (f" {text.upper()}", [])):
        assert outspoken([cue], [Cue(2, 5, heard, (Word(2, 5, heard),))]) == left_out


def test_a_list_of_chapters_is_set_aside():
    assert check(talk(120), [Cue(0, 60, "Introduction"), Cue(60, 120, "The Beacon network")]).finding == "notes"


def test_a_cue_with_too_few_words_gives_way_only_to_many_more():
    said = talk(60)
    speech, note = [(cue.start, cue.end) for cue in said], Cue(said[5].start, 60, "Questions follow")
    overlapped = Cue(0, said[4].end, "Yes.")
    assert thin_cues([overlapped, *subtitles(said[:5]), note], speech) == [note]
    assert outspoken([note], said) == [note]
    assert outspoken([note], [Cue(40, 50, "Questions flow", (Word(40, 50, " Questions flow"),))]) == []


@pytest.mark.parametrize(
    ("level", "varies", "is_silent"),
    [(0, False, True), (0.003, False, True), (0.003, True, False), (0.1, False, False)],
    ids=["silence", "hiss", "a whisper", "loud music"],
)
def test_a_cue_without_detected_speech_is_dropped_only_if_the_sound_is_silent(tmp_path, level, varies, is_silent):
    noise = np.random.default_rng(0).normal(size=4 * 16_000)
    syllables = np.arange(len(noise)) % 4000 < 1000 if varies else 1
    audio = Audio(tmp_path / "sound")
    (np.concatenate([level * syllables * noise, 0.2 * noise, 0 * noise]) * 32767).astype("<i2").tofile(audio.path)
    credit, said, past_the_sound = Cue(0.5, 3.5, "Subtitles by us"), Cue(4, 7.5, "Said"), Cue(20, 22, "Unknown")
    cues = [credit, said, Cue(8.1, 9, "A late word."), past_the_sound]
    assert silent_cues(cues, [(4, 8)], False, lambda: audio) == ([credit] if is_silent else [])


def test_a_partial_transcript_is_judged_only_where_it_has_cues():
    said = talk(600)
    verdict = check(said, subtitles(said[70:73]))
    assert (verdict.finding, verdict.retiming) == ("agrees", Retiming())


@pytest.mark.parametrize(
    ("seconds", "options", "finding"),
    [
        (120, {}, "other programme"),
        (120, {"language": "cy"}, "weak language"),
        (120, {"confidence": 0.5}, "unclear speech"),
        (3, {}, "little speech"),
    ],
)
def test_only_strong_evidence_sets_a_transcript_aside(seconds, options, finding):
    verdict = check(talk(seconds), subtitles(talk(seconds, 1)), **options)
    assert (verdict.finding, verdict.retiming) == (finding, Retiming())


@pytest.mark.parametrize(
    ("first", "duration", "timecode", "origin"),
    [
        (36_002, 60, None, 36_000),
        (3602, 60, None, 3600),
        (36_002, 90, 35_970, 35_970),  # bars and a clock come before 10:00:00
        (51_795, 60, 51_790, 51_790),  # a camera's time of day
        (2, 60, 36_000, 0),
        (3602, 7200, 3600, 0),  # these cues fit as they are
    ],
)
def test_the_time_from_which_a_transcript_counts_needs_no_sound(first, duration, timecode, origin):
    cue = Cue(first, first + 3, "first")
    assert clock_origin([cue, replace(cue, start=first + 30, end=first + 33)], duration, timecode).origin == origin


def test_a_transcript_that_changes_language_is_not_refuted_by_samples_in_one():
    said = talk(120)
    german = "Die Genehmigung für den Hafen wurde gestern von der Stadt erteilt."
    cues = [replace(cue, text=german) if cue.start > 60 else cue for cue in subtitles(said)]
    assert check(said, cues).finding == "weak language"
