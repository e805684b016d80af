"""Decides which stems a typed word finds. That depends on how the collection writes it, with accents or capitals.

An acronym's stem is in capitals, so that "AIDS" does not share one with "aid".
"""

from collections.abc import Sequence

from crosscut.store.text_index.reading import TextIndex, Vocabulary
from crosscut.text.words import acronym_stems, is_name, is_stop_word, stem, unstemmed_pair

Vocabularies = Sequence[tuple[TextIndex, Vocabulary]]
_SHORTEST_TRUSTED_STEM = 3  # letters; the stemmer makes "aw" of both "aws" and "awful"


def stems_found(form: str, language: str, vocabularies: Vocabularies) -> set[str]:
    """Returns the stems that a word finds in the vocabularies of one language."""
    if is_name(form):
        return _stems_for_name(stem(form, language), language, vocabularies)
    said, own = _stems_spelt_like(form, vocabularies), stem(form, language)
    if said and all(map(is_name, said)) and len(own) < min(len(form), _SHORTEST_TRUSTED_STEM):
        return said
    acronyms = {one for one in acronym_stems(form) if is_name(one) and _has_stem(one, vocabularies)}
    return said | acronyms | _ordinary_stems(form, language, vocabularies)


def unsure_stems_found(form: str, language: str) -> set[str]:
    """Returns the stems that a name and its plural have in a text without case."""
    if not is_name(form):
        return set()
    word = stem(form, language).lower()
    return {stem(one, language) for one in ([word] if is_stop_word(word) else [word, word + "s"])}


def _stems_for_name(name: str, language: str, vocabularies: Vocabularies) -> set[str]:
    """A name finds itself in any case, as "NASA" does "Nasa", unless that has another word's stem, as "aids" has.

    A word that the collection has, but never in capitals, was only typed in them.
    """
    word = name.lower()
    if is_stop_word(word):
        return {name}
    said = {one for one in _stems_spelt_like(word, vocabularies) if not is_name(one)}
    if stem(word, language) == word or (said and not _has_stem(name, vocabularies)):
        return {name} | said | _ordinary_stems(word, language, vocabularies)
    return {name}


def _ordinary_stems(form: str, language: str, vocabularies: Vocabularies) -> set[str]:
    stems = {stem(form, language)}
    if (other := unstemmed_pair(form, language)) and _has_stem(stem(other, language), vocabularies):
        stems.add(stem(other, language))
    return stems


def _stems_spelt_like(form: str, vocabularies: Vocabularies) -> set[str]:
    return {index.stem_of(term) for index, one in vocabularies for term in index.terms_spelt_like(one, form)}


def _has_stem(wanted: str, vocabularies: Vocabularies) -> bool:
    return any(index.stems.equal_to(wanted, one.stems) for index, one in vocabularies)
