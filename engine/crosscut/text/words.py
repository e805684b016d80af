"""Splits text into words for the index of timed text, and says which words count as the same.

A word has three keys, each looser than the one before:

- its form is the word in lower case, as in "café's". A name such as "AIDS" or "May" keeps its capitals;
- its spelling also lacks accents and most apostrophes, as in "cafes". Quoted phrases match by spelling;
- its stem is shared by its other word forms, as in "cafe". Keywords match by stem.

If any of this changes, raise TOKENISER_VERSION in store/text_index/files.py.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from crosscut.text.tokens import MARKS, STOP_WORDS, folded

ENGLISH = "en"

# The scripts that put no spaces between words, without their punctuation: Thai, Lao, Burmese, Khmer, Japanese, Chinese.
_UNSPACED = "\u0e00-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3\u17d7\u17dc-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff"
_UNSPACED += "\u3400-\u9fff\uff66-\uff9f\U00020000-\U0003ffff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{MARKS}])"
# "5km" is two words, as "5 km" is. "5G" and "4K" are names, so they stay whole.
_UNIT = r"(?i:[kcmn]?m|[km]g|(?<=\d\d)g|[mcd]?l|[kmg]?hz|[kmgt]b|[kmg]wh?|mph|kph|kmh|ft|lbs?|oz|mins?|ms|bn|[ap]m)"
_WORD = re.compile(
    rf"""[{_UNSPACED}][\u3099\u309a\uff9e\uff9f]?
    | (?: \d{{1,3}}(?:,\d{{3}})+(?:\.\d+)? | \d{{1,3}}(?:\.\d{{3}})+(?:,\d+)? | \d+[.,]\d+ ) (?!\d)
    | \d+ (?={_UNIT}(?!{_LETTER})) | %
    | {_LETTER}+ (?: ['’](?i:s|t|d|m|ll|re|ve)(?!{_LETTER}) )*  # English contractions are one word
      (?: (?<=[A-Za-z])(?:\+\+|\#)(?![A-Za-z]) )?  # and so are C++ and C#""",
    re.VERBOSE,
)
_CHUNK = re.compile(r"[\W_]*+(?:[^\W_]\S*|\Z)")
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_JOINERS = frozenset("-‐‑.\u00ad\u200c")
_JOINERS_OF_INITIALS = frozenset("/&")  # as in "A/B", "km/h" and "R&D"
_MOST_INITIALS = 2
_BREAKING_HYPHENS = frozenset("-‐\u00ad")
_APOSTROPHES = frozenset("'’")
_ELIDING_LANGUAGES = frozenset({"fr", "it", "ca"})  # "l'une" is two words, and is not "lune"
_OTHER_WORDS_WITHOUT_APOSTROPHE = frozenset(
    {"he'll", "i'd", "i'll", "she'd", "she'll", "we'd", "we'll", "we're", "who're"}
)
_STOP_WORDS = STOP_WORDS | {word.replace("'", "") for word in STOP_WORDS}
# Any other stop word stands alone, or "willing" would find every "will" and "canned" every "can".
_STOP_WORDS_WITH_FORMS = frozenset({"get", "go", "going", "let", "like", "thing", "things", "using", "way"})
_TITLE_CASE_NAMES = frozenset({"May", "Will"})
_NEVER_NAMES = frozenset({"AND", "NOT", "OK", "OR", "THEN"})
_ACRONYM = re.compile(r"([A-Z]{2,5})(?:'?s)?")  # a longer word in capitals is usually an ordinary one that is shouted
# Snowball leaves the plural's "s" on an English word that ends in "u" or has no vowel before its last letter.
_UNSTEMMED_PLURAL = re.compile(r"([b-df-hj-np-tv-xz]{2,}[a-rt-z0-9]|[a-z]{2,}u)(s?)")
_STEMMER_CODES = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "ms": "id", "ary": "ar", "arz": "ar", "pcm": "en"}


class Token(NamedTuple):
    """A word, which is `text[start:end]`, with the spaces and punctuation around it.

    In a script without spaces, each character is a word. Tokens' texts join to give the text that they came from.
    """

    text: str
    start: int
    end: int
    form: str

    @property
    def word(self) -> str:
        return self.text[self.start : self.end]


class Run(NamedTuple):
    """Another way to write the tokens from `first` up to `last`, such as "email" for "e-mail" or "20" for "twenty"."""

    first: int
    last: int
    form: str


def chunks(text: str) -> list[str]:
    """Split a text at its spaces, keeping every character. A chunk's tokens do not depend on the other chunks."""
    found: list[str] = _CHUNK.findall(text)
    return found


def chunk_tokens(chunk: str, cased: bool) -> list[Token]:
    """Return the tokens of one chunk. `cased` says whether capitals mean something in the text that it is from."""
    words = list(_WORD.finditer(chunk))
    edges = [0, *(word.start() for word in words[1:]), len(chunk)]
    return [
        Token(chunk[first:last], word.start() - first, word.end() - first, form_of(word[0], cased))
        for word, (first, last) in zip(words, pairwise(edges), strict=False)
    ]


_cached_chunk_tokens = lru_cache(2**14)(chunk_tokens)


def tokenise(text: str, cased: bool = True) -> list[Token]:
    return [token for chunk in chunks(text) for token in _cached_chunk_tokens(chunk, cased)]


def between(left: Token, right: Token) -> str:
    """Return the spaces and punctuation that separate two neighbouring words."""
    return left.text[left.end :] + right.text[: right.start]


def written(tokens: Sequence[Token], run: Run) -> str:
    """Return the words of a run as the text has them, without the punctuation around them."""
    first, last = tokens[run.first], tokens[run.last - 1]
    text = "".join(token.text for token in tokens[run.first : run.last])
    return text[first.start : len(text) - len(last.text) + last.end]


def form_of(word: str, cased: bool) -> str:
    """Return the word in lower case, unless capitals may tell it from an ordinary word, as with "AIDS" and "May"."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).replace("’", "'")
    name = word.removesuffix("'s")
    if cased and (name in _TITLE_CASE_NAMES or (_ACRONYM.fullmatch(word) and name not in _NEVER_NAMES)):
        return word
    return word.lower()


def is_name(form: str) -> bool:
    """Tell whether a form has kept its capitals."""
    return form.isascii() and form != form.lower()


def is_stop_word(form: str) -> bool:
    return form.partition("'")[0] in _STOP_WORDS or form.endswith("n't")


def is_unspaced(form: str) -> bool:
    """Tell whether a word is in a script that uses no spaces."""
    return not form.isascii() and bool(_UNSPACED_CHARACTER.match(form))


def spelling(form: str) -> str:
    """Return what is left of a form without its case, its accents, and any apostrophe that people may leave out."""
    plain = folded(form).replace("\u0640", "")  # Arabic's tatweel only stretches a word
    return plain if plain in _OTHER_WORDS_WITHOUT_APOSTROPHE else plain.replace("'", "")


@lru_cache(2**16)
def stem(form: str, language: str) -> str:
    """Return the key that a word shares with its other forms. A language that has no stemmer has only spellings."""
    if is_name(form):
        acronym = _ACRONYM.fullmatch(form)
        return acronym[1] if acronym else form.removesuffix("'s").upper()
    if language == ENGLISH and is_stop_word(form) and form not in _STOP_WORDS_WITH_FORMS:
        return spelling(form) + "_"
    word, stemmer = form.removesuffix("'s"), _stemmer(language)
    return spelling((stemmer.stemWord(word) or word) if stemmer else word)


def unstemmed_pair(form: str, language: str) -> str | None:
    """Return "gpus" for "gpu", and "gpu" for "gpus": a plural or a singular to which the stemmer gives another stem."""
    match = _UNSTEMMED_PLURAL.fullmatch(form) if language == ENGLISH else None
    if not match:
        return None
    other = match[1] if match[2] else form + "s"
    return None if is_stop_word(form) or is_stop_word(other) else other


def acronym_stems(form: str) -> list[str]:
    """Return the stems of the acronyms that a word in lower case may stand for, as "kpis" does for "KPI"."""
    word = spelling(form).upper()
    if is_stop_word(form):
        return []
    return [word, word[:-1]] if word.endswith("S") and not is_stop_word(word[:-1].lower()) else [word]


def stemmer_version() -> str:
    return str(Stemmer.version())


@cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(_STEMMER_CODES.get(language, language), maxCacheSize=0)
    except KeyError:
        return None


def joined_runs(tokens: Sequence[Token], language: str, cased: bool) -> Iterator[Run]:
    """Yield words such as "e-mail", "U.S." and "O'Brien" in one piece, and each pair of characters without spaces.

    A word of more than two parts is joined as a whole, and also two parts at a time.
    """
    first = 0
    for last in range(1, len(tokens) + 1):
        if last < len(tokens):
            left, right = tokens[last - 1], tokens[last]
            if is_unspaced(left.form) and is_unspaced(right.form) and not between(left, right):
                yield Run(last - 1, last + 1, left.form + right.form)
            elif _are_joined(left, right, language):
                yield _joined(tokens, last - 1, last + 1, cased)
                continue
        if last - first > 2:
            yield _joined(tokens, first, last, cased)
        first = last


def is_broken(token: Token) -> bool:
    """Tell whether a word ends in a hyphen, as the first half of a word does at the end of a line."""
    return token.text[token.end :] in _BREAKING_HYPHENS and token.form[-1].isalpha()


def broken_runs(tokens: Sequence[Token], cased: bool) -> Iterator[Run]:
    """Yield words such as "inter- national" in one piece."""
    for first, (left, right) in enumerate(pairwise(tokens)):
        if is_broken(left) and right.text[: right.start].isspace() and right.form[0].isalpha():
            yield _joined(tokens, first, first + 2, cased)


def _are_joined(left: Token, right: Token, language: str) -> bool:
    if left.form[-1].isdigit() and right.form[0].isdigit():  # "3-5" is not 35
        return False
    joiner = between(left, right)
    if joiner in _JOINERS_OF_INITIALS:
        return all(token.form.isalpha() and len(token.form) <= _MOST_INITIALS for token in (left, right))
    return joiner in _JOINERS or (joiner in _APOSTROPHES and language not in _ELIDING_LANGUAGES)


def _joined(tokens: Sequence[Token], first: int, last: int, cased: bool) -> Run:
    word = "".join(token.word for token in tokens[first:last])
    are_initials = len(word) == last - first and between(tokens[first], tokens[first + 1]) == "."
    return Run(first, last, form_of(word.upper(), True) if are_initials else form_of(word, cased))
