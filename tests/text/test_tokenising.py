"""The tokeniser of the index of timed text, on any input."""

from hypothesis import given
from hypothesis import strategies as st

from crosscut.domain.transcripts import Word
from crosscut.store.text_index.building import VideoText, build_text_index
from crosscut.store.text_index.tracks import Track
from crosscut.text.query_words import query_words
from crosscut.text.words import tokenise

NUMBERS = "a one zero twenty hundred million point and first vingt quatre cent et tausend eins mil dos y 1 000 ٣ ½ ²"
CHARACTERS = " -.,'’*+#_\n\u0301東ｶﾞ・ก\u0e48İßﷺ"
PIECES = st.sampled_from([*(f" {word}" for word in NUMBERS.split()), *CHARACTERS, "s", "US", "9" * 40])
TEXTS = st.lists(PIECES | st.characters(exclude_categories=["Cs"]), max_size=25).map("".join)


@given(TEXTS, st.sampled_from(["en", "fr", "de", "es", "ja", "xx"]))
def test_any_text_is_indexed_whole_and_can_be_a_query(text, language):
    tokens = tokenise(text)
    kept = "".join(token.text for token in tokens)
    assert text.startswith(kept) and not any(character.isalnum() for character in text[len(kept) :])
    track = Track.of_words("said", language, [Word(n, n + 1, character) for n, character in enumerate(text)])
    index = build_text_index([VideoText([track], [(0, 9999)])])
    assert index.text(0, len(tokens) + 2) == kept and bool(index.lengths("said")[0]) == bool(tokens)
    assert bool(query_words(text, [language])) == bool(tokens)


def test_keywords_in_several_scripts():
    found = query_words("The Café’s 氷河期 isn't हिन्दी_2", ["en"])
    assert [word.text for word in found] == ["Café’s", "氷河", "河期", "हिन्दी", "2"]
