"""Splits text into the terms that keyword matching and word vectors work on."""

import re
import unicodedata
from collections.abc import Sequence

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # \w leaves out vowel signs
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
_TERM = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:'{_LETTER}+)?")
_SYMBOL = re.compile(rf"[{_UNSPACED}]|{_LETTER}+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

FUNCTION_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by can
    can't could did didn't do does doesn't don't down each even for from get go going got had has have he
    her here him his how i i'm if in into is isn't it it's its just let's like many may me more most much
    must my no not now of off oh ok okay on one only or other our out over really she should so some such
    than that that's the their them then there there's these they they're this those through to too uh um
    under until up us very was we we'll we're well were what when where which while who why will with
    able actually always although another doing done ever every however never often once rather same
    since something still thing things though thus using way whether within without yet
    would yeah yes you you'll you're your
    """.split()  # noqa: SIM905
)


def terms(text: str) -> list[str]:
    """Lower-case words. A script without spaces gives each pair of neighbouring characters."""
    found: list[str] = []
    for match in _TERM.finditer(unicodedata.normalize("NFKC", text).lower().replace("’", "'")):
        if run := match[1]:
            found.extend(run[i : i + 2] for i in range(max(1, len(run) - 1)))
        else:
            found.append(match[0])
    return found


def keywords(text: str) -> list[str]:
    """The words that tell texts apart, as they are spelt."""
    return [part for term in terms(text) if term not in FUNCTION_WORDS for part in _parts(term)]


def tokens(text: str) -> list[str]:
    """Every word, as the keyword index has it."""
    return [part for term in terms(folded(text)) for part in _parts(term)]


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def is_unspaced_character(token: str) -> bool:
    return bool(re.fullmatch(f"[{_UNSPACED}]", token))


def phrase_in(pieces: Sequence[str], phrase: str) -> range | None:
    """Which consecutive pieces of a text first spell the phrase, whatever their case, accents and punctuation."""
    wanted = _symbols(phrase)
    owners, found = list[int](), list[str]()
    for number, piece in enumerate(pieces):
        found += _symbols(piece)
        owners += [number] * (len(found) - len(owners))
    for start in range(len(found) - len(wanted) + 1) if wanted else ():
        if found[start] == wanted[0] and found[start : start + len(wanted)] == wanted:
            return range(owners[start], owners[start + len(wanted) - 1] + 1)
    return None


def _symbols(text: str) -> list[str]:
    return _SYMBOL.findall(folded(text))


def _parts(term: str) -> list[str]:
    """Both "dog's" and "l'été" hold a word that people will look for alone."""
    return [part for part in term.split("'") if len(part) > 1] if "'" in term else [term]
