"""Lays a video's corrections over its stored words, which may have been recognised again since they were made."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from crosscut.domain.corrections import CorrectedWord, Correction, Place
from crosscut.domain.transcripts import Word
from crosscut.text.correcting import EditedWords, Stretch
from crosscut.text.words import tokenise

_NEAR = 2.0  # seconds by which two recognitions may differ about a word's time
_SAME_TIME = 0.15
_MOST_WORDS_AGREE = 0.6  # of those around a place; this is enough anywhere near its time
_SOME_WORDS_AGREE = 0.3  # This is enough only at the same time.
_TYPED_TIME = 3.0  # seconds by which a typed time may miss its word
_COMPARED = 3  # words on each side of a place
_ENCLOSING = 2  # words on each side that must be the same before whatever lies between them is replaced
_MOST_EXTRA_WORDS = 2  # by which a new recognition of a place may be longer than the corrected one


@dataclass(frozen=True)
class Overlay:
    """The corrected words. `changed` has, by a correction's id, the number of places that it changes in them."""

    edited: EditedWords
    changed: dict[str, int]

    @cached_property
    def corrected_words(self) -> list[CorrectedWord]:
        return [word for word in self.edited.words if isinstance(word, CorrectedWord)]

    def changes_between(self, start: float, end: float) -> bool:
        """Tells whether a corrected word lies between two times, or covers them as an imported row does."""
        return any(
            start <= (word.start + word.end) / 2 <= end or word.start <= (start + end) / 2 < word.end
            for word in self.corrected_words
        )


def overlaid(
    stored: Sequence[Word], corrections: Sequence[Correction], recognised: Container[int] = (), are_rows: bool = False
) -> Overlay:
    """Applies each correction to the result of the earlier ones. `recognised` has the places of recognised words."""
    edited, changed = EditedWords(stored, range(len(stored)), are_rows), {}
    for correction in corrections:
        replacements = _Matcher(edited, correction, recognised).replacements()
        changed[correction.id] = len(replacements)
        if replacements:
            edited = edited.replaced(replacements)
    return Overlay(edited, changed)


def occurrences(words: EditedWords, old: str, new: str, any_case: bool = False) -> list[Stretch]:
    """Returns the occurrences of `old` that the correction would change.

    One that is already part of `new` is left out, so that correcting "Smith" to "John Smith" never gives two Johns.
    """
    found = words.find(old, any_case, possessives=bool(new))
    if new and len(new) > len(old) and old.lower() in new.lower():
        right = {offset for one in words.find(new) for offset in range(*one)}
        found = [one for one in found if not (one.first in right and one.last - 1 in right)]
    return [one for one in found if words.text[one.first : one.last] != words.wording(one, old, new)]


def occurrences_at(words: EditedWords, found: Sequence[Stretch], seconds: float) -> list[list[Stretch]]:
    """Returns the occurrences that a typed time may mean. Each comes with its repeats in overlapping imported rows."""
    places = {stretch: words.place_of(stretch) for stretch in found}

    def within(reach: float) -> list[Stretch]:
        return [one for one, place in places.items() if place.start - reach <= seconds < place.end + reach]

    starting = [one for one, place in places.items() if abs(place.start - seconds) < 0.001]
    # Times are shown to the second, so a whole number does not tell apart two words that are close together.
    is_exact = words.are_rows or seconds != round(seconds)
    groups: list[list[Stretch]] = []
    for stretch in starting or (is_exact and within(0)) or within(1) or within(_TYPED_TIME):
        if not any(stretch in group for group in groups):
            groups.append([one for one in found if one == stretch or _is_repeat(words, one, stretch)])
    return groups


def _is_repeat(words: EditedWords, one: Stretch, other: Stretch) -> bool:
    """Tells whether two imported rows overlap in time, and have the same words around these two occurrences."""
    positions = [words.covering(stretch)[0] for stretch in (one, other)]
    first, second = (words.words[position] for position in positions)
    if not words.are_rows or first is second or min(first.end, second.end) <= max(first.start, second.start):
        return False
    befores, afters = [], []
    for stretch, position in zip((one, other), positions, strict=True):
        befores.append(words.text[words.offsets[position] : stretch.first].split()[::-1])
        afters.append(words.text[stretch.last : words.offsets[position + 1]].split())
    return all(left == right for sides in (befores, afters) for left, right in zip(*sides, strict=False))


class _Matcher:
    """Finds what one correction changes in today's words."""

    def __init__(self, words: EditedWords, correction: Correction, recognised: Container[int]) -> None:
        self._words, self._correction, self._recognised = words, correction, recognised

    def replacements(self) -> list[tuple[Stretch, str]]:
        words, correction = self._words, self._correction
        found = occurrences(words, correction.old, correction.new)
        by_place = {words.place_of(stretch): stretch for stretch in found}
        chosen = list(found) if correction.whole_video else []
        taken = {offset for stretch in chosen for offset in range(*stretch)}
        for place in correction.places:
            stretch = by_place.get(place) or self._moved(place)
            if stretch and taken.isdisjoint(range(*stretch)):
                chosen.append(stretch)
                taken.update(range(*stretch))
        return [(stretch, words.wording(stretch, correction.old, correction.new)) for stretch in chosen]

    @cached_property
    def _candidates(self) -> list[tuple[Place, Stretch | None]]:
        """The places that say the old words, and with None those that say the new ones and so need no change."""
        words, correction = self._words, self._correction
        wrong = occurrences(words, correction.old, correction.new, any_case=True)
        right = sorted(set(words.find(correction.new)) - set(wrong)) if correction.new else []
        candidates = [*((words.place_of(one), one) for one in wrong), *((words.place_of(one), None) for one in right)]
        return sorted(candidates, key=_start)

    @cached_property
    def _word_starts(self) -> list[tuple[float, int]]:
        """Each word's start and position, in order of time."""
        return sorted((word.start, position) for position, word in enumerate(self._words.words))

    def _moved(self, place: Place) -> Stretch | None:
        """Finds a place whose time or surroundings have changed. In doubt it finds none, and nothing is changed."""
        first, last = (bisect_left(self._candidates, place.start + edge, key=_start) for edge in (-_NEAR, _NEAR))
        near = [
            (_agreement(place, other), -abs(other.start - place.start), stretch)
            for other, stretch in self._candidates[first:last]
        ]
        if near:
            agreement, closeness, stretch = max(near, key=lambda candidate: candidate[:2])
            if agreement >= _MOST_WORDS_AGREE or (agreement >= _SOME_WORDS_AGREE and -closeness <= _SAME_TIME):
                return stretch
        if enclosed := next(self._enclosed(place), None):
            return enclosed if self._is_another_guess(enclosed, place) else None
        if self._correction.whole_video:  # Every occurrence is chosen already.
            return None
        # The whole transcript may have been moved in time. Then only the same words on both sides will do.
        same = [stretch for other, stretch in self._candidates if _agreement(place, other) == 1]
        return same[0] if len(same) == 1 and len(_before(place) + _after(place)) >= _COMPARED else None

    def _enclosed(self, place: Place) -> Iterator[Stretch]:
        """Yields what stands, at about the place's time, between the words that were around it. It may be nothing."""
        words, before, after = self._words, _before(place)[:_ENCLOSING][::-1], _after(place)[:_ENCLOSING]
        times = (place.start - 2 * _NEAR, place.end + 2 * _NEAR)
        earliest, latest = (bisect_left(self._word_starts, (time, 0)) for time in times)
        near = sorted(position for _, position in self._word_starts[earliest:latest])
        if not near or min(len(before), len(after)) < _ENCLOSING:
            return
        offset = words.offsets[near[0]]
        tokens = _tokens(words.text[offset : words.offsets[near[-1] + 1]])
        forms, most = [form for form, _ in tokens], len(_tokens(self._correction.old)) + _MOST_EXTRA_WORDS
        for first in range(_ENCLOSING, len(tokens)):
            for last in range(first, first + most + 1):
                if forms[first - _ENCLOSING : first] == before and forms[last : last + _ENCLOSING] == after:
                    start, end = tokens[first][1].first, tokens[last - 1][1].last
                    yield Stretch(offset + start, offset + max(start, end))

    def _is_another_guess(self, stretch: Stretch, place: Place) -> bool:
        """Tells whether a recogniser has heard a corrected place wrongly in a new way. What people wrote is kept."""
        words, correction = self._words, self._correction
        found = words.text[stretch.first : stretch.last]
        if not (found and correction.new) or found == words.wording(stretch, correction.old, correction.new):
            return False
        is_recognised = all(words.sources[position] in self._recognised for position in words.covering(stretch))
        is_near = abs(words.place_of(stretch).start - place.start) <= _NEAR
        return is_recognised and is_near and words.is_unbroken(stretch)


def _start(candidate: tuple[Place, Stretch | None]) -> float:
    return candidate[0].start


def _tokens(text: str) -> list[tuple[str, Stretch]]:
    """Returns each word in lower case, with where it is. A possessive's "s" counts as a word."""
    tokens, offset = [], 0
    for token in tokenise(re.sub("['’]", " ", text), cased=False):
        tokens.append((token.form, Stretch(offset + token.start, offset + token.end)))
        offset += len(token.text)
    return tokens


def _before(place: Place) -> list[str]:
    """Returns the words before a place, the nearest first."""
    return [form for form, _ in reversed(_tokens(place.before)[-_COMPARED:])]


def _after(place: Place) -> list[str]:
    return [form for form, _ in _tokens(place.after)[:_COMPARED]]


def _agreement(place: Place, other: Place) -> float:
    """Returns how far two places have the same words around them, from 0 to 1. A word that has moved counts half."""
    score = count = 0.0
    for side in (_before, _after):
        wanted, found = side(place), side(other)
        count += len(wanted)
        for position, word in enumerate(wanted):
            if found[position : position + 1] == [word]:
                score += 1
            elif word in found:
                score += 0.5
    return score / count if count else 1.0
