"""Lets a list of names guide recognition, without letting Whisper say a name that nobody said.

Whisper favours the words of its prompt, and with names in it, it also writes them over silence and in place of other
words. So speech is first recognised without them. A window in which something sounds like a name is heard again with
that name in the prompt. From the second hearing, only the spelling of names is taken, and only for words that the
first one had in the same place and that sound alike. No word is ever added, and no common word is replaced.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from rapidfuzz import fuzz, process

from crosscut.speech.phrases import Phrase
from crosscut.speech.whisper import HeardWord
from crosscut.text.tokens import folded
from crosscut.text.words import is_stop_word

_ALIKE = 75  # the least similarity of two sounds, out of 100
_MOST_IN_PROMPT = 12
_MOST_WORDS = 6  # in one name, or in what was heard for it
_SURE = 0.5  # An ordinary word that Whisper gave this probability is not a name that it misheard.
_SOUNDS = ((r"ph", "f"), (r"c(?=[eiy])|z", "s"), (r"[cq]", "k"), (r"x", "ks"), (r"(?<=.)h|^h", ""), (r"[aeiouy]+", "a"))
_AROUND = re.compile(r"(\W*)(.*?)((?:['’]s)?\W*)", re.DOTALL)


class Names:
    """`is_common` tells whether a word in lower case is one of the language's everyday words."""

    def __init__(self, names: Sequence[str], is_common: Callable[[str], bool]) -> None:
        self._is_common = is_common
        self._names, self._sounds = list(names), [_sound(name) for name in names]
        self._by_letters = {_letters(name): name for name in names}

    def prompt_for(self, phrases: Sequence[Phrase]) -> str:
        """Returns the names that may be misspelt in these phrases, or nothing if there is no need to listen again."""
        scores: dict[str, float] = {}
        for phrase in phrases if self._names else ():
            for first, last in _runs(len(phrase.words)):
                heard = phrase.words[first:last]
                alike = process.extract(_sound(_core(heard)), self._sounds, scorer=fuzz.ratio, score_cutoff=_ALIKE)
                for name in (self._names[number] for _, _, number in alike):
                    if name not in _core(heard) and (score := self._likeness(heard, name)):
                        scores[name] = max(score, scores.get(name, 0))
        likeliest = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_IN_PROMPT]
        return ", ".join(likeliest) + "." if likeliest else ""

    def respelt(self, phrases: Sequence[Phrase], guided: Sequence[HeardWord]) -> list[Phrase]:
        """Returns the phrases with the names of the `guided` hearing in place of the words that sound like them."""
        heard = [word for phrase in phrases for word in phrase.words]
        owners = [number for number, phrase in enumerate(phrases) for _ in phrase.words]
        slots, taken = [[word] for word in heard], set[int]()
        counterparts = _counterparts(heard, guided)
        for first, last in sorted(_runs(len(guided)), key=lambda run: run[0] - run[1]):  # the longest name first
            if not (name := self._by_letters.get(_letters(_core(guided[first:last])))):
                continue
            there = sorted({position for one in range(first, last) for position in counterparts[one]} - taken)
            choices = [
                (self._likeness(heard[start:end], name), start - end, start, end)
                for start, end in ((there[a], there[b - 1] + 1) for a, b in _runs(len(there)))
                if owners[start] == owners[end - 1] and taken.isdisjoint(range(start, end))
            ]
            score, _, start, end = max(choices, default=(0, 0, 0, 0))  # Of two that are as like it, the shorter.
            if score:
                slots[start:end] = [_spelt_as(name, heard[start:end]), *([] for _ in range(start + 1, end))]
                taken.update(range(start, end))
        words: list[list[HeardWord]] = [[] for _ in phrases]
        for owner, slot in zip(owners, slots, strict=True):
            words[owner] += slot
        return [replace(phrase, words=tuple(own)) for phrase, own in zip(phrases, words, strict=True)]

    def _likeness(self, heard: Sequence[HeardWord], name: str) -> float:
        """Returns how much some words sound like a name, out of 100, or 0 if they cannot be that name misheard."""
        sound, wanted = _sound(_core(heard)), _sound(name)
        if sound[:1] != wanted[:1] or (score := fuzz.ratio(sound, wanted)) < _ALIKE:
            return 0
        content = [word for word in heard if not is_stop_word(_core([word]).lower())]
        is_divided = len(content) > 1 and _letters(_core(heard)) == _letters(name)  # as "web aim" is for "WebAIM"
        return score if is_divided or any(map(self._may_be_a_name, content)) else 0

    def _may_be_a_name(self, word: HeardWord) -> bool:
        text = _core([word])
        return not self._is_common(text.lower()) and (not text.islower() or word.probability < _SURE)


def _runs(count: int) -> Iterator[tuple[int, int]]:
    """Yields the start and the end of each run of words that is short enough to be a name."""
    return ((first, last) for first in range(count) for last in range(first + 1, min(first + _MOST_WORDS, count) + 1))


def _counterparts(heard: Sequence[HeardWord], guided: Sequence[HeardWord]) -> list[range]:
    """Returns, for each guided word, the positions of the words that the first hearing has in its place."""
    first, second = ([_letters(word.text) for word in words] for words in (heard, guided))
    counterparts: list[range] = []
    for kind, start, end, guided_start, guided_end in SequenceMatcher(None, first, second, False).get_opcodes():
        for offset in range(guided_end - guided_start):
            counterparts.append(range(start + offset, start + offset + 1) if kind == "equal" else range(start, end))
    return counterparts


def _spelt_as(name: str, words: Sequence[HeardWord]) -> list[HeardWord]:
    """Returns the name in place of some words, with their punctuation and within their time."""
    lead, _, trail = _parts(words)
    texts = re.findall(r"\s*\S+", lead + name + trail)
    if len(texts) == len(words):
        return [replace(word, text=text) for word, text in zip(words, texts, strict=True)]
    start, step = words[0].start, (words[-1].end - words[0].start) / len(texts)
    return [
        HeardWord(start + number * step, start + (number + 1) * step, text, words[0].probability)
        for number, text in enumerate(texts)
    ]


def _parts(words: Sequence[HeardWord]) -> tuple[str, str, str]:
    """Splits some words' text into the punctuation before it, the words, and a possessive or punctuation after it."""
    match = _AROUND.fullmatch("".join(word.text for word in words))
    assert match
    return match[1], match[2], match[3]


def _core(words: Sequence[HeardWord]) -> str:
    return _parts(words)[1]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, folded(text)))


def _sound(text: str) -> str:
    """Returns a rough pronunciation, in which all vowels are one and letters that sound the same are the same."""
    sound = _letters(text)
    for spelling, same in _SOUNDS:
        sound = re.sub(spelling, same, sound)
    return re.sub(r"(.)\1+", r"\1", sound)
