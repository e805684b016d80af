"""Reads numbers as plain digits, so that "fifteen hundred", "1,500" and "1500" match each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from text_to_num import find_numbers

from crosscut.text.words import ENGLISH, Run, Token, between

_LANGUAGES = frozenset({"da", "de", "en", "es", "fr", "it", "nl", "pt"})  # those that text2num reads
_DOT_GROUPS_DIGITS = (_LANGUAGES - {ENGLISH}) | {"ca", "el", "hr", "id", "no", "ro", "sl", "sr", "tr", "vi"}
_ARTICLES = frozenset({"een", "ein", "eine", "en", "et", "um", "uma", "un", "una", "une"})
_ENGLISH_SCALES = frozenset({"hundred", "thousand", "million", "billion", "trillion"})
_COMMA_GROUPS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DOT_GROUPS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_DIGITS = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,15})?")
_FIRST_GROUP = re.compile(r"[1-9][0-9]{0,2}")
_LATER_GROUP = re.compile(r"[0-9]{3}(?:[.,][0-9]+)?")
_PERCENT_WORDS = frozenset({"percent", "percento", "pourcent", "procent", "prosent", "prozent"})
_PERCENT_PAIRS = {"cent": ("per", "pour"), "cento": ("per", "por"), "ciento": ("por",)}  # by their second word
_PERCENT_LEADS = frozenset(first for firsts in _PERCENT_PAIRS.values() for first in firsts)
_SCALE = re.compile(r"100+")
_YEAR = re.compile(r"(?:1[1-9]|20) [1-9]\d")


@dataclass(frozen=True, slots=True)
class _Word:
    """A word as text2num asks for it."""

    form: str
    follows_punctuation: bool = False
    is_excluded: bool = False

    def text(self) -> str:
        return self.form

    def nt_separated(self, previous: object) -> bool:
        return self.follows_punctuation

    def not_a_number_part(self) -> bool:
        return self.is_excluded


@lru_cache(2**16)
def is_number_word(form: str, language: str) -> bool:
    """Tell whether a word may be part of a number or a percentage that is not in plain digits and signs."""
    form = form.lower()
    if form[0].isdigit():
        return _plain_digits(form, language) != form or bool(_LATER_GROUP.fullmatch(form))
    if form in _PERCENT_WORDS or form in _PERCENT_PAIRS:
        return True
    return language in _LANGUAGES and not _is_excluded(form, language) and bool(_numbers([_Word(form)], language))


def can_lead_number(form: str) -> bool:
    """Tell whether a word that is no number word can begin a number, as in "a hundred" and "2 million"."""
    return form == "a" or form[0].isdigit() or form.lower() in _PERCENT_LEADS


def number_runs(tokens: Sequence[Token], language: str) -> list[Run]:
    """Return the numbers among the tokens that are not written in plain digits, each with those digits.

    "Percent" and its translations are returned as "%".
    """
    if not any(is_number_word(token.form, language) for token in tokens):
        return []
    tokens = [token._replace(form=token.form.lower()) for token in tokens]
    spelt = [_with_multiplier(run, tokens, language) for run in _spelt_out(tokens, language)]
    runs = [*spelt, *_years(spelt, tokens)] if language == ENGLISH else spelt
    for position, token in enumerate(tokens):
        if token.form[0].isdigit() and (digits := _plain_digits(token.form, language)) != token.form:
            runs.append(Run(position, position + 1, digits))
    return [*runs, *_spaced_groups(tokens), *_percent_signs(tokens)]


def _spaced_groups(tokens: Sequence[Token]) -> Iterator[Run]:
    """Many languages put a space between groups of digits, as in "20 000"."""
    first = 0
    while first < len(tokens):
        last = first + 1
        if _FIRST_GROUP.fullmatch(tokens[first].form):
            while last < len(tokens) and _is_next_group(tokens[last - 1], tokens[last]):
                last += 1
        if last - first > 1:
            yield Run(first, last, "".join(token.form for token in tokens[first:last]).replace(",", "."))
        first = last


def _is_next_group(left: Token, right: Token) -> bool:
    return left.form.isdigit() and between(left, right).isspace() and bool(_LATER_GROUP.fullmatch(right.form))


def _percent_signs(tokens: Sequence[Token]) -> Iterator[Run]:
    for position, token in enumerate(tokens):
        if token.form in _PERCENT_WORDS:
            yield Run(position, position + 1, "%")
        is_pair = position > 0 and tokens[position - 1].form in _PERCENT_PAIRS.get(token.form, ())
        if is_pair and not _follows_punctuation(tokens, position):
            yield Run(position - 1, position + 1, "%")


def _plain_digits(form: str, language: str) -> str:
    """Drop the marks between groups of digits, and write a decimal comma as a point."""
    if _COMMA_GROUPS.fullmatch(form):
        return form.replace(",", "")
    if language in _DOT_GROUPS_DIGITS and _DOT_GROUPS.fullmatch(form):
        form = form.replace(".", "")
    return form.replace(",", ".")


def _is_excluded(form: str, language: str) -> bool:
    """text2num would read the letter o as 0, and "hundreds" as 100."""
    return language == ENGLISH and (form == "o" or form.endswith("s"))


def _numbers(words: Sequence[_Word], language: str) -> list[Run]:
    """Only English ordinals are read. Elsewhere they have several word forms, which a phrase must tell apart."""
    found = [one for one in find_numbers(words, language, threshold=0) if language == ENGLISH or not one.is_ordinal]
    return [Run(one.start, one.end, one.text.replace(",", ".")) for one in found]


def _spelt_out(tokens: Sequence[Token], language: str) -> Iterator[Run]:
    if language not in _LANGUAGES:
        return
    words = [
        _Word(token.form, _follows_punctuation(tokens, position), _is_excluded(token.form, language))
        for position, token in enumerate(tokens)
    ]
    for run in _numbers(words, language):
        if run.last - run.first > 1 or tokens[run.first].form not in _ARTICLES:
            yield run


def _follows_punctuation(tokens: Sequence[Token], position: int) -> bool:
    return position > 0 and between(tokens[position - 1], tokens[position]).strip() not in ("", "-", "‐", "‑")


def _with_multiplier(run: Run, tokens: Sequence[Token], language: str) -> Run:
    """Extend a number over the word before it, in "a hundred and five" and "2.5 million"."""
    if not run.first or _follows_punctuation(tokens, run.first):
        return run
    before = tokens[run.first - 1].form
    if language == ENGLISH and before == "a" and tokens[run.first].form in _ENGLISH_SCALES:
        return Run(run.first - 1, run.last, run.form)
    multiplier = _plain_digits(before, language)
    if run.last - run.first == 1 and _SCALE.fullmatch(run.form) and _DIGITS.fullmatch(multiplier):
        return Run(run.first - 1, run.last, f"{(Decimal(multiplier) * Decimal(run.form)).normalize():f}")
    return run


def _years(runs: Sequence[Run], tokens: Sequence[Token]) -> Iterator[Run]:
    """English says a year as two numbers, as in "nineteen eighty-four"."""
    for century, year in pairwise(runs):
        are_neighbours = century.last == year.first and not _follows_punctuation(tokens, year.first)
        if are_neighbours and _YEAR.fullmatch(f"{century.form} {year.form}"):
            yield Run(century.first, year.last, century.form + year.form)
