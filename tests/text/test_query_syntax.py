import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut import CrosscutError
from crosscut.text.query_syntax import Part, Step, parse


@pytest.mark.parametrize(
    "text",
    [
        "a black-and-white photo",
        "it is -5 degrees",
        "he sits and then stands",
        'a 5" disk and a 3" disk',
        "C++ AND (x*",
        "x^ - y",
        "^2",
    ],
)
def test_ordinary_text_stays_as_it_is(text):
    assert parse(text) == (Step((Part(text),)),)


def test_weights_subtraction_phrases_and_pictures():
    assert parse("harbour -night") == (Step((Part("harbour"), Part("night", -0.5))),)
    assert parse("dock (red boats)^3 -(at night)^2")[0].parts == (
        Part("dock", 0.25),
        Part("red boats", 0.75),
        Part("at night", -0.25),
    )
    assert parse("dog^3, cat")[0].parts == (Part("cat", 0.25), Part("dog", 0.75))
    assert parse('"a door" then "a dog". -night')[1] == Step((Part("a dog."), Part("night", -0.5)))
    (step,) = parse('“cast off” now -"all aboard" image:"a b.png"')
    assert (step.phrases, step.banned) == (("cast off",), ("all aboard",))
    assert (step.parts[0], step.parts[2]) == (Part("cast off now", 0.5), Part("a b.png", 0.5, picture=True))


@pytest.mark.parametrize(
    "text", ['"a door" then "a dog"', '"a door", and then "a dog"', "a door -> a dog", "a door THEN a dog ->"]
)
def test_sequences(text):
    assert parse(text) == (Step((Part("a door"),)), Step((Part("a dog"),)))


@given(st.lists(st.sampled_from([*'"()^-*: a1.\\é東', "->", "image:", " then ", "^2"]), max_size=14).map("".join))
def test_punctuation_is_never_a_syntax_error(text):
    try:
        assert all(step.parts for step in parse(text))
    except CrosscutError as error:
        assert str(error) == "type something to search for"
    assert parse(f"word {text} more")
