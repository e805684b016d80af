"""Identifies a transcript's language, and whether it is a translation of what is spoken."""

from collections.abc import Mapping
from functools import cache
from typing import Any

# Neither Whisper nor the text identifier tells the members of a group apart reliably.
_CONFUSABLE_LANGUAGES = [
    {"bs", "hr", "sr"},
    {"no", "nn", "nb"},
    {"id", "ms"},
    {"hi", "ur"},
    {"zh", "yue", "wuu"},
    {"ar", "ary", "arz"},
    {"en", "pcm"},
    {"jv", "jw"},
]
_MIN_TEXT_PROBABILITY = 0.8
_MIN_SPEECH_PROBABILITY = 0.7
_RULED_OUT_PROBABILITY = 0.05
_SAMPLE_CHARACTERS = 5000  # taken from the middle of the text


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _group(language: str) -> set[str]:
    """Return the language together with those that it is easily confused with."""
    return next((group for group in _CONFUSABLE_LANGUAGES if language in group), {language})


def probability_of(language: str, probabilities: Mapping[str, float]) -> float:
    """Return the probability of the language, together with those that it is easily confused with."""
    return sum(probabilities.get(member, 0) for member in _group(language))


def written_language(text: str) -> str | None:
    """Return the code of the text's language, or None if it cannot be identified with confidence."""
    start = max(0, len(text) // 2 - _SAMPLE_CHARACTERS // 2)
    probabilities = dict(_identifier().rank(text[start : start + _SAMPLE_CHARACTERS]))
    group = _group(max(probabilities, key=probabilities.__getitem__))
    if sum(probabilities.get(language, 0) for language in group) >= _MIN_TEXT_PROBABILITY:
        # Within a group, prefer a two-letter code ("ar" to "arz"), and then the likeliest.
        return min(group & probabilities.keys(), key=lambda code: (len(code), -probabilities[code]))
    return None


def is_translation(written: str | None, spoken: Mapping[str, float]) -> bool:
    """Return True only if the speech is clearly in one language, and clearly not in the `written` one.

    `spoken` has the probability of each language in the audio.
    """
    if written is None or not spoken:
        return False
    likeliest = max(probability_of(language, spoken) for language in spoken)
    return likeliest >= _MIN_SPEECH_PROBABILITY and probability_of(written, spoken) < _RULED_OUT_PROBABILITY
