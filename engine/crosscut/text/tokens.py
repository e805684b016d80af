"""Splits text into the terms that word vectors work on.

Stored word2vec and W2VV++ models were trained on what `terms` gives, and on STOP_WORDS, so neither may change.
The index of timed text has its own tokeniser, in words.py.
"""

import re
import unicodedata

# The scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # \w leaves out vowel signs
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{MARKS}])"
_TERM = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:'{_LETTER}+)?")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_ASCII_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

STOP_WORDS = frozenset(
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
    """Return the words in lower case. In a script without spaces, each pair of neighbouring characters is a term."""
    found: list[str] = []
    for match in _TERM.finditer(unicodedata.normalize("NFKC", text).lower().replace("’", "'")):
        if run := match[1]:
            found.extend(run[i : i + 2] for i in range(max(1, len(run) - 1)))
        else:
            found.append(match[0])
    return found


def folded(text: str) -> str:
    """Return the text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", unaccented).translate(_ASCII_LETTERS)
