"""Reads the words of a query: every way to write them, and which of them are keywords."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from crosscut.text.numbers import number_runs
from crosscut.text.words import (
    ENGLISH,
    Run,
    Token,
    between,
    broken_runs,
    is_name,
    is_stop_word,
    is_unspaced,
    joined_runs,
    spelling,
    tokenise,
    written,
)

_MOST_ACRONYMS = 4  # a longer text in capitals is a sentence, and not a list of acronyms such as "US NATO"
_NAMES_AMONG_CAPITALS = frozenset({"MAY", "US", "WHO"})
_SUBJECTS = frozenset({"a", "he", "i", "it", "she", "that", "the", "there", "they", "this", "we", "you"})


class QueryWord(NamedTuple):
    """A keyword as it was written, with a language and a form for each way to write it.

    If it was written with a star, as in `flurr*`, `prefix` is the spelling that matching words start with.
    """

    text: str
    forms: tuple[tuple[str, str], ...]
    prefix: str = ""


def query_tokens(text: str) -> list[Token]:
    """Return the tokens of a query. Capitals make a stop word a name only if nothing else explains them."""
    tokens = tokenise(text)
    if text.isupper() and len(tokens) > 1:
        is_short = len(tokens) <= _MOST_ACRONYMS
        return [token if is_short and _is_name_among_capitals(token.form) else _lowered(token) for token in tokens]
    if len(tokens) > 1 and tokens[0].form.istitle() and tokens[1].form in _SUBJECTS:  # "Will the sea rise?"
        return [_lowered(tokens[0]), *tokens[1:]]
    return tokens


def _is_name_among_capitals(form: str) -> bool:
    return form in _NAMES_AMONG_CAPITALS or not is_stop_word(form.lower())


def prefix_at(tokens: Sequence[Token], position: int) -> str:
    """Return the spelling of a word that is followed by a star, or else nothing. "f***" and "2*3" have no prefix."""
    token = tokens[position]
    after = between(token, tokens[position + 1]) if position + 1 < len(tokens) else token.text[token.end :] + " "
    star = re.match(r"(\+?)\*[^*]", after)  # the plus of `C+*` is part of the prefix
    return spelling(token.form) + star[1] if star else ""


def other_spellings(tokens: Sequence[Token], language: str, cased: bool = True) -> list[Run]:
    """Return every other way to write some of the tokens."""
    return [*joined_runs(tokens, language, cased), *broken_runs(tokens, cased), *number_runs(tokens, language)]


def query_words(text: str, languages: Sequence[str], stop_words: bool = True) -> list[QueryWord]:
    """Return the keywords of a text, to be looked for in videos of these languages.

    If it has only stop words, those are its keywords, unless `stop_words` is false. In a script without spaces,
    each pair of neighbouring characters is a keyword.
    """
    tokens = query_tokens(text)
    covering: list[list[tuple[str, Run]]] = [[] for _ in tokens]
    for language in languages:
        for run in other_spellings(tokens, language):
            for position in range(run.first, run.last):
                covering[position].append((language, run))
    keywords, stopped = [], []
    for position, (token, runs) in enumerate(zip(tokens, covering, strict=True)):
        if pairs := [(language, run) for language, run in runs if is_unspaced(run.form) and is_unspaced(token.form)]:
            if forms := tuple((language, run.form) for language, run in pairs if run.first == position):
                keywords.append(QueryWord(forms[0][1], forms))
            continue
        forms = (*((language, token.form) for language in languages), *_forms(runs))
        word = QueryWord(token.word, forms, prefix_at(tokens, position))
        if word.prefix or not (ENGLISH in languages and is_stop_word(token.form)):
            keywords.append(word)
        elif needed := [(language, run) for language, run in runs if _needs_its_stop_words(run, tokens)]:
            keywords.append(QueryWord(written(tokens, needed[0][1]), _forms(needed)))
        else:
            stopped.append(word)
    return keywords or (stopped if stop_words else [])


def _forms(runs: Sequence[tuple[str, Run]]) -> tuple[tuple[str, str], ...]:
    return tuple((language, run.form) for language, run in runs)


def _needs_its_stop_words(run: Run, tokens: Sequence[Token]) -> bool:
    """Without them, "twenty-one" would be "twenty", and "to-do" would be nothing."""
    if run.last - run.first == 1:
        return False
    return run.form[0].isdigit() or all(is_stop_word(token.form) for token in tokens[run.first : run.last])


def _lowered(token: Token) -> Token:
    return token._replace(form=token.form.lower()) if is_name(token.form) else token
