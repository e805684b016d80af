"""Parses a typed query. Anything that is not an operator is text, so there are no syntax errors."""

import re
from dataclasses import dataclass

from crosscut.base import limits
from crosscut.base.errors import CrosscutError

_NEGATIVE_WEIGHT = -0.5  # at -1, results would be ranked only by lacking the subtracted part
_QUOTES = str.maketrans(dict.fromkeys("“”„«»「」＂", '"'))
_QUOTED_STEPS = re.compile(r'"[^"]+"(?:,? (?:and )?then,? "[^"]+")+', re.IGNORECASE)
_TOKEN = re.compile(
    r"""(?P<minus>(?<!\S)-(?=[^\W\d]|["(]))?
    (?: (?<![^\s-])image:(?:"(?P<file>[^"]+)"|(?P<bare>[^\s^]+))
      | (?<!\d)"(?P<phrase>[^"]*)" | \((?P<group>[^()"]*)\) | (?P<word>[^\s"^]+|\S) )
    (?:\^(?P<weight>\d{1,3}(?:\.\d+)?|\.\d+)[,.;]?(?!\S))?""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Part:
    """A text or a picture to search for, with its weight. For a picture, `text` is the path of its file."""

    text: str
    weight: float = 1.0
    picture: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    """One thing to find in a sequence. The positive weights of its parts sum to 1.

    A result must say each of the `phrases`, and none of the `banned` ones.
    """

    parts: tuple[Part, ...]
    phrases: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()

    def wanted_texts(self) -> list[str]:
        """Return the texts of the parts that are not subtracted."""
        return [part.text for part in self.parts if part.weight > 0 and not part.picture]


def parse(text: str) -> tuple[Step, ...]:
    """Return the query's steps in order. A query that is not a sequence has one step."""
    if len(text) > limits.MAX_QUERY_CHARACTERS:
        raise CrosscutError(f"a query has at most {limits.MAX_QUERY_CHARACTERS:,} characters")
    text = " ".join(text.translate(_QUOTES).split())
    # "then" is a common word, so it separates steps only between quoted texts. Those quotes do not make phrases.
    text = _QUOTED_STEPS.sub(lambda steps: " -> ".join(steps[0].split('"')[1::2]), text)
    steps: list[list[re.Match[str]]] = [[]]
    for token in _TOKEN.finditer(text):
        if token[0] in ("->", "THEN"):
            steps.append([])
        else:
            steps[-1].append(token)
    found = tuple(step for step in map(_parse_step, steps) if step.parts)
    if not found:
        raise CrosscutError("type something to search for")
    if sum(len(step.parts) for step in found) > limits.MAX_QUERY_PARTS:
        raise CrosscutError(f"a query has at most {limits.MAX_QUERY_PARTS} steps and weighted parts")
    return found


def parse_mention(text: str) -> tuple[str, bool]:
    """Return the words whose occurrences are to be listed, and whether they were in quotes."""
    step, *later_steps = parse(text)
    words = step.parts[0].text
    has_operators = later_steps or len(step.parts) > 1 or step.wanted_texts() != [words]
    if has_operators or step.phrases not in ((), (words,)):
        raise CrosscutError(
            "mentions takes one word or one phrase, all in quotes or all without, and none of a search's operators"
        )
    if not any(character.isalnum() for character in words):
        raise CrosscutError("type a word to look for")
    return words, bool(step.phrases)


def _parse_step(matches: list[re.Match[str]]) -> Step:
    """Make a step whose first part is the plain text. Each picture and weighted or subtracted text is another part."""
    sentence = ""
    parts: list[Part] = []
    phrases: list[str] = []
    banned: list[str] = []
    for token in matches:
        picture = token["file"] or token["bare"]
        words = (picture or token["phrase"] or token["group"] or token["word"] or "").strip()
        if token["phrase"] and any(character.isalnum() for character in words):
            if token["minus"]:
                banned.append(words)
            else:
                phrases.append(words)
        if not (picture or token["minus"] or token["weight"]):
            if token.string[token.start() - 1] == " ":
                sentence += " "
            sentence += words
        elif words and (weight := float(token["weight"] or 1)):
            if token["minus"]:
                weight *= _NEGATIVE_WEIGHT
            parts.append(Part(words, weight, bool(picture)))
    if sentence.strip():
        parts.insert(0, Part(sentence.strip()))
    total = sum(part.weight for part in parts if part.weight > 0) or 1
    normalised = tuple(Part(part.text, part.weight / total, part.picture) for part in parts)
    return Step(normalised, tuple(phrases), tuple(banned))
