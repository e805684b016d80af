"""Tells the user what is said instead, when a word or a phrase is not."""

from collections.abc import Iterator, Sequence

import numpy as np

from crosscut.base.strings import counted, printable
from crosscut.index.phrases import find_phrase, has_other_forms
from crosscut.index.timed_text import Keyword, TimedText
from crosscut.text.words import is_stop_word, is_unspaced, spelling

_SHORTEST_MISSPELT = 4  # letters; a shorter word is one letter away from too many others
_SHORTEST_WITH_TWO_SLIPS = 10
_MOST_SPELLINGS = 3
_MOST_WORDS = 5  # that get a note in one search


def near_spellings(text: TimedText, word: str) -> list[str]:
    """Returns a few words that are said and are a slip or two from this one: the nearest, and then the commonest.

    They start with its first letter, which people seldom mistype.
    """
    from rapidfuzz import distance, process

    wanted = spelling(word)
    if len(wanted) < _SHORTEST_MISSPELT or wanted[0].isdigit() or is_unspaced(wanted):
        return []
    most_slips = 2 if len(wanted) >= _SHORTEST_WITH_TWO_SLIPS else 1
    slips: dict[str, int] = {}
    for shard, vocabulary in text.vocabularies():
        terms = shard.index.spellings.starting_with(wanted[0], vocabulary.terms)
        spellings = shard.index.spellings.all_in(terms)
        near = process.extract(wanted, spellings, scorer=distance.OSA.distance, score_cutoff=most_slips, limit=None)
        slips |= {shard.index.forms[terms[number]]: int(count) for _, count, number in near}
    # A word of a video that was removed or replaced is still in the vocabulary, but no row has it.
    rows = {form: text.frequency(text.keywords(form)[0]) for form in slips if slips[form] and not is_stop_word(form)}
    said = sorted((form for form in rows if rows[form]), key=lambda form: (slips[form], -rows[form], form))
    return [form for form in said if slips[form] == slips[said[0]]][:_MOST_SPELLINGS]


def spelling_notes(text: TimedText, keywords: Sequence[Keyword], always: bool = False) -> Iterator[str]:
    """Yields a note for each keyword that is never said, if it has near spellings or `always` is true."""
    for keyword in [one for one in dict.fromkeys(keywords) if not text.frequency(one)][:_MOST_WORDS]:
        if keyword.prefix:
            yield printable(f'no word that is said starts with "{keyword.text}"')
        elif near := near_spellings(text, keyword.text):
            yield printable(f'"{keyword.text}" is never said: did you mean {" or ".join(map(_quoted, near))}?')
        elif always:
            yield printable(f'"{keyword.text}" is never said')


def looser_notes(text: TimedText, phrase: str, word_forms: bool = False) -> Iterator[str]:
    """Says what a looser query would find, for a phrase that is not said. With `word_forms`, those have been tried."""
    keywords = list(dict.fromkeys(text.keywords(phrase, stop_words=False)))
    if not all(map(text.frequency, keywords)):
        yield from spelling_notes(text, keywords, always=True)
    elif not word_forms and has_other_forms(text, phrase) and (found := find_phrase(text, phrase, word_forms=True)):
        times = "once" if len(found) == 1 else counted(len(found), "time")
        example = next(found.mentions()).text
        yield printable(f'"{phrase}" is never said, but with other word forms it is said {times}, as in "{example}"')
    elif keywords:
        having = np.zeros(len(text.model), np.int16)
        for keyword in keywords:
            having[text.postings(keyword).rows] += 1
        if rows := int(np.count_nonzero(having == len(keywords))):
            where = f"all its keywords are in {counted(rows, 'segment')}, which a search without quotes finds"
        else:
            where = "no segment has all its keywords, though each of them is said"
        yield printable(f'"{phrase}" is never said: {where}')
    else:
        yield printable(f'"{phrase}" is never said')


def screen_notes(said: TimedText, shown: TimedText, words: str, only_misspelt: bool = False) -> Iterator[str]:
    """Says which of the keywords that are never said are on screen, or nearly so."""
    for keyword in list(dict.fromkeys(shown.keywords(words, stop_words=False)))[:_MOST_WORDS]:
        if keyword.prefix or all(map(said.frequency, said.keywords(keyword.text))):
            continue
        if shown.frequency(keyword):
            if not only_misspelt:
                yield printable(f'"{keyword.text}" is on screen, which a search without quotes finds')
        elif near := near_spellings(shown, keyword.text):
            yield printable(f'"{keyword.text}" is not on screen, but {" or ".join(map(_quoted, near))} is')


def _quoted(word: str) -> str:
    return f'"{word}"'
