"""Finds whole words in a transcript and replaces them, keeping their times and the punctuation around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from crosscut.domain.corrections import CorrectedWord, Place
from crosscut.domain.transcripts import Word
from crosscut.text.sentences import ends_sentence
from crosscut.text.words import is_stop_word, tokenise

_CONTEXT = 40  # characters on each side of a place
_LONGEST_WORD = 60  # characters; this bounds the search for a word's edges in a script without spaces
_LONGEST_PAUSE = 5.0  # seconds between two words of a phrase
_LONGEST_OVERLAP = 0.5  # seconds; words that overlap by more are two speakers', or in two imported rows
_APOSTROPHES = "['’]"
_POSSESSIVE = re.compile(f"{_APOSTROPHES}[sS]")
_BETWEEN_WORDS = r"(?:,?\s+|-)"  # what a typed space matches. It never matches the end of a sentence.
_COMMAS = ",;:、，"
_OPENING = re.compile(r"[\"“‘„«(\[¿¡「『（]*$")
_CLOSING = re.compile(r"[.,;:!?…、，。！？\"”’»)\]」』）]*")


class Stretch(NamedTuple):
    """The characters of a transcript's text from `first` up to `last`."""

    first: int
    last: int


class EditedWords:
    """A transcript's words. `sources` has, for each, the position of the stored word that it is or that it replaced.

    With `are_rows`, each "word" is a whole imported row, which has no times inside it and so is never divided.
    """

    def __init__(self, words: Sequence[Word], sources: Sequence[int], are_rows: bool = False) -> None:
        self.words, self.sources, self.are_rows = list(words), list(sources), are_rows

    @cached_property
    def text(self) -> str:
        return "".join([word.text for word in self.words])

    @cached_property
    def offsets(self) -> list[int]:
        """Where each word starts in `text`, and then where the last one ends."""
        return [0, *accumulate([len(word.text) for word in self.words])]

    def covering(self, stretch: Stretch) -> range:
        """Returns the positions of the words that hold a stretch."""
        return range(bisect_right(self.offsets, stretch.first) - 1, bisect_left(self.offsets, stretch.last))

    def place_of(self, stretch: Stretch) -> Place:
        covered = self.covering(stretch)
        words = self.words[covered.start : covered.stop]
        first, last = max(stretch.first - _CONTEXT, 0), stretch.last + _CONTEXT
        before, after = self.text[first : stretch.first], self.text[stretch.last : last]
        if first and " " in before.strip():
            before = before[before.index(" ") :]
        if last < len(self.text) and " " in after.strip():
            after = after[: after.rindex(" ")]
        return Place(words[0].start, max(word.end for word in words), before.lstrip(), after.rstrip())

    def find(self, typed: str, any_case: bool = False, possessives: bool = True) -> list[Stretch]:
        """Returns each occurrence of some whole words.

        What is typed in lower case matches any case. What has capitals matches only those or all capitals, so that
        "Mark" is not "mark", unless the transcript has no capitals.
        """
        pattern = _BETWEEN_WORDS.join(re.sub(_APOSTROPHES, _APOSTROPHES, re.escape(part)) for part in typed.split())
        capitals = [position for position, letter in enumerate(_letters(typed)) if letter.isupper()]
        if any_case or self.text.islower():
            capitals = []
        found, search, offset = [], re.compile(pattern, re.IGNORECASE).search, 0
        while match := search(self.text, offset):
            stretch, letters = Stretch(*match.span()), _letters(match[0])
            has_capitals = all(letters[position : position + 1].isupper() for position in capitals)
            if has_capitals and self._is_whole(stretch, possessives) and self.is_unbroken(stretch):
                found.append(stretch)
                offset = stretch.last
            else:
                offset = stretch.first + 1  # An occurrence may start inside what was passed over.
        return found

    def is_unbroken(self, stretch: Stretch) -> bool:
        """Tells whether the words follow one another closely, as those of one phrase do."""
        covered = self.covering(stretch)
        pauses = (two.start - one.end for one, two in pairwise(self.words[covered.start : covered.stop]))
        return all(-_LONGEST_OVERLAP <= pause <= _LONGEST_PAUSE for pause in pauses)

    def _is_whole(self, stretch: Stretch, possessives: bool) -> bool:
        """Tells whether neither edge lies inside a word, as the index divides words. "Ann" is whole in "Ann's"."""
        first = max(self.text.rfind(" ", 0, stretch.first) + 1, stretch.first - _LONGEST_WORD)
        offset = first
        for token in tokenise(self.text[first : stretch.last + _LONGEST_WORD]):
            start, end = offset + token.start, offset + token.end
            offset += len(token.text)
            if start < stretch.first < end:
                return False
            if start < stretch.last < end:
                is_possessive = _POSSESSIVE.fullmatch(self.text, stretch.last, end) and not is_stop_word(token.form)
                return possessives and bool(is_possessive)
        return True

    def wording(self, stretch: Stretch, old: str, new: str) -> str:
        """Returns `new` as it is written in this place: with a capital to open a sentence, or all in capitals."""
        found = self.text[stretch.first : stretch.last]
        if not new or old.lower() == new.lower():  # The case is then the point of the correction.
            return new
        if self._is_in_capitals:
            return new.upper()
        if new.split()[0].islower() and found[0].isupper() and self._opens_sentence(stretch.first):
            return new[0].upper() + new[1:]
        return new

    @cached_property
    def _is_in_capitals(self) -> bool:
        return self.text.isupper()

    def _opens_sentence(self, offset: int) -> bool:
        before = _OPENING.sub("", self.text[max(offset - _LONGEST_WORD, 0) : offset]).split()
        return not before or ends_sentence(before[-1], "A")

    def replaced(self, replacements: Sequence[tuple[Stretch, str]]) -> "EditedWords":
        """Returns the words with a new text in place of each stretch. The stretches must not overlap."""
        edited, limit = _Editor(self), len(self.text)
        # Working backwards leaves the offsets of the earlier stretches as they are.
        for stretch, new in sorted(replacements, reverse=True):
            if new:
                edited.write(*self._narrowed(stretch, new))
            else:
                edited.delete(stretch, limit, self._opens_sentence(stretch.first))
            limit = stretch.first
        result = EditedWords(self.words, self.sources, self.are_rows)
        for position, words in sorted(edited.slots.items(), reverse=True):
            result.words[position : position + 1] = words
            result.sources[position : position + 1] = [self.sources[position]] * len(words)
        return result

    def _narrowed(self, stretch: Stretch, new: str) -> tuple[Stretch, str]:
        """Leaves out the words at either end that stay as they are, so that they keep their own times."""
        found = list(re.finditer(r"\S+", self.text[stretch.first : stretch.last]))
        wanted = new.split()
        while len(found) > 1 and len(wanted) > 1 and found[0][0].rstrip(",") == wanted[0]:
            del found[0], wanted[0]
        while len(found) > 1 and len(wanted) > 1 and found[-1][0] == wanted[-1]:
            del found[-1], wanted[-1]
        narrowed = Stretch(stretch.first + found[0].start(), stretch.first + found[-1].end())
        if narrowed.last < stretch.last and self.text[narrowed.last - 1] == "," != wanted[-1][-1]:
            narrowed = Stretch(narrowed.first, narrowed.last - 1)
        return narrowed, " ".join(wanted)


class _Slots(dict[int, list[Word]]):
    """What each word has become, by its position. One that has not been edited is still itself."""

    def __init__(self, words: Sequence[Word]) -> None:
        super().__init__()
        self._words = words

    def __missing__(self, position: int) -> list[Word]:
        return self.setdefault(position, [self._words[position]])


class _Editor:
    """Edits a transcript from its end to its start."""

    def __init__(self, earlier: EditedWords) -> None:
        self._earlier = earlier
        self.slots = _Slots(earlier.words)

    def write(self, stretch: Stretch, new: str) -> None:
        covered, offsets = self._earlier.covering(stretch), self._earlier.offsets
        lead = self._text_at(covered[0])[: stretch.first - offsets[covered[0]]]
        trail = self._text_at(covered[-1])[stretch.last - offsets[covered[-1]] :]
        if new.endswith(".") and trail.startswith("."):
            trail = trail[1:]
        earlier = self._earlier.words[covered.start : covered.stop]
        if self._earlier.are_rows:
            texts = [lead + new + trail] if len(covered) == 1 else [lead + new, *[""] * (len(covered) - 2), trail]
        else:
            texts = re.findall(r"\s*\S+", lead + new + trail)
        if len(texts) == len(covered):
            for position, word, text in zip(covered, earlier, texts, strict=True):
                self.slots[position] = _rewritten(word, text, _heard([word]))
        else:
            for position in covered:
                self.slots[position] = []
            self.slots[covered[0]] = list(_spread(texts, earlier))

    def delete(self, stretch: Stretch, limit: int, opens_sentence: bool) -> None:
        """Removes words, and the punctuation that would be left over. The text from `limit` on is edited already."""
        text = self._earlier.text
        opening = _OPENING.search(text, max(stretch.first - 3, 0), stretch.first)
        closing = _CLOSING.match(text, stretch.last, limit)
        assert opening and closing
        is_alone = bool(opening[0] and closing[0].strip(_COMMAS)) or (opens_sentence and ends_sentence(closing[0]))
        marks = "" if is_alone else closing[0].lstrip(_COMMAS)
        first, last = opening.start() if is_alone else stretch.first, closing.end()
        if opening[0] and not is_alone:  # The opening mark goes to the next word, so that word's space goes.
            last += text[last : last + 1] == " "
        else:
            first -= text[first - 1 : first] == " "
        covered = self._earlier.covering(Stretch(first, min(last, closing.end())))
        self._remove(Stretch(first, last))
        if marks:
            self._close(first, marks)
        if opening[0] and not is_alone:
            self._pass_on_opening(covered[0])
        if opens_sentence and text[stretch.first].isupper():
            self._capitalise(first)
        self._mark_neighbour(covered)

    def _remove(self, stretch: Stretch) -> None:
        for position in self._earlier.covering(stretch):
            offset, end = self._earlier.offsets[position : position + 2]
            text = self._text_at(position)
            self._set(position, text[: max(stretch.first - offset, 0)] + text[min(stretch.last, end) - offset :])

    def _close(self, offset: int, marks: str) -> None:
        """Puts closing punctuation after the character before `offset`, in place of any comma there."""
        if not offset:
            return
        position = self._earlier.covering(Stretch(offset - 1, offset))[0]
        text, cut = self._text_at(position), offset - self._earlier.offsets[position]
        self._set(position, text[:cut].rstrip(_COMMAS) + marks + text[cut:])

    def _pass_on_opening(self, position: int) -> None:
        """Joins an opening mark that has lost its word to the next word."""
        following = next((later for later in range(position + 1, len(self._earlier.words)) if self.slots[later]), None)
        if following is not None and not _letters(mark := self._text_at(position)):
            self._set(following, mark + self._text_at(following).lstrip())
            self._set(position, "")

    def _capitalise(self, offset: int) -> None:
        """Gives a capital to the first word from `offset` on, if that word has none."""
        for position in range(bisect_right(self._earlier.offsets, offset) - 1, len(self._earlier.words)):
            text = self._text_at(position)
            if word := re.compile(r"\w+").search(text, max(offset - self._earlier.offsets[position], 0)):
                if word[0].islower():
                    self._set(position, text[: word.start()] + word[0].capitalize() + text[word.end() :])
                return

    def _mark_neighbour(self, deleted: range) -> None:
        """A word that is gone cannot be marked as corrected, so the nearer of its neighbours is."""
        if any(self.slots[position] for position in deleted):
            return
        words = self._earlier.words
        before = next((one for one in reversed(range(deleted.start)) if self.slots[one]), None)
        after = next((one for one in range(deleted.stop, len(words)) if self.slots[one]), None)
        gone = words[deleted.start : deleted.stop]
        pause_before = gone[0].start - words[before].end if before is not None else float("inf")
        if after is not None and words[after].start - gone[-1].end <= pause_before:
            word = self.slots[after][0]
            self.slots[after][:1] = _rewritten(word, word.text, _heard([*gone, word]))
        elif before is not None:
            word = self.slots[before][-1]
            self.slots[before][-1:] = _rewritten(word, word.text, _heard([word, *gone]))

    def _text_at(self, position: int) -> str:
        return "".join(word.text for word in self.slots[position])

    def _set(self, position: int, text: str) -> None:
        if text != self._text_at(position):
            word = self._earlier.words[position]
            now = self.slots[position][0] if len(self.slots[position]) == 1 else word
            self.slots[position] = _rewritten(word, text, _heard([now]))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _heard(words: Sequence[Word]) -> str:
    """Returns the stored words for which these stand."""
    plain = (replace(word, text=f" {word.heard}") if isinstance(word, CorrectedWord) else word for word in words)
    return "".join(word.text for word in plain).strip()


def _rewritten(word: Word, text: str, heard: str) -> list[Word]:
    return [CorrectedWord(word.start, word.end, text, heard)] if text.strip() else []


def _spread(texts: Sequence[str], earlier: Sequence[Word]) -> Iterator[Word]:
    """Shares the time of the earlier words among new ones, in proportion to their lengths."""
    start, end = earlier[0].start, max(word.end for word in earlier)
    lengths = [0, *accumulate(len(text.strip()) for text in texts)]
    edges = [round(start + (end - start) * length / lengths[-1], 3) for length in lengths]
    for text, times in zip(texts, pairwise(edges), strict=True):
        yield CorrectedWord(*times, text, _heard(earlier))
