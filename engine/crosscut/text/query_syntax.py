"""What a typed query asks for. Whatever is not an operator is text, so nothing is a syntax error."""

import re
from dataclasses import dataclass

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.text.tokens import keywords, tokens

_AGAINST = -0.5  # subtracting in full would rank by the absence alone
_QUOTES = str.maketrans(dict.fromkeys("“”„«»「」＂", '"'))
_QUOTED_STEPS = re.compile(r'"[^"]+"(?:,? (?:and )?then,? "[^"]+")+', re.IGNORECASE)
_PIECE = re.compile(
    r"""(?P<minus>(?<!\S)-(?=[^\W\d]|["(]))?
    (?: (?<![^\s-])image:(?:"(?P<file>[^"]+)"|(?P<bare>[^\s^]+))
      | (?<!\d)"(?P<phrase>[^"]*)" | \((?P<group>[^()"]*)\) | (?P<word>[^\s"^]+|\S) )
    (?:\^(?P<weight>\d{1,3}(?:\.\d+)?|\.\d+)[,.;]?(?!\S))?""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Part:
    """`text` is the path of a file if the part is a `picture`."""

    text: str
    weight: float = 1.0
    picture: bool = False

    def keywords(self) -> list[str]:
        """Stop words count only if there are no others."""
        return [] if self.picture else keywords(self.text) or tokens(self.text)


@dataclass(frozen=True, slots=True)
class Step:
    """One thing to find. The weights above 0 sum to 1."""

    parts: tuple[Part, ...]
    phrases: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()

    def wanted_keywords(self) -> list[str]:
        """The keywords of the parts that are not subtracted."""
        return [word for part in self.parts if part.weight > 0 for word in part.keywords()]


def parse(text: str) -> tuple[Step, ...]:
    """A query that is not a sequence has one step."""
    if len(text) > limits.MAX_QUERY_CHARACTERS:
        raise CrosscutError(f"a query has at most {limits.MAX_QUERY_CHARACTERS:,} characters")
    text = " ".join(text.translate(_QUOTES).split())
    # "then" is too common a word to be an operator anywhere but between quotes, which then only enclose the steps.
    text = _QUOTED_STEPS.sub(lambda steps: " -> ".join(steps[0].split('"')[1::2]), text)
    steps: list[list[re.Match[str]]] = [[]]
    for piece in _PIECE.finditer(text):
        if piece[0] in ("->", "THEN"):
            steps.append([])
        else:
            steps[-1].append(piece)
    if not (found := tuple(step for pieces in steps if (step := _step(pieces)).parts)):
        raise CrosscutError("type something to search for")
    if sum(len(step.parts) for step in found) > limits.MAX_QUERY_PARTS:
        raise CrosscutError(f"a query has at most {limits.MAX_QUERY_PARTS} steps and weighted parts")
    return found


def _step(pieces: list[re.Match[str]]) -> Step:
    sentence, parts, phrases, banned = "", [], list[str](), list[str]()
    for piece in pieces:
        picture = piece["file"] or piece["bare"]
        words = (picture or piece["phrase"] or piece["group"] or piece["word"] or "").strip()
        if piece["phrase"] and any(map(str.isalnum, words)):
            (banned if piece["minus"] else phrases).append(words)
        if not (picture or piece["minus"] or piece["weight"]):
            sentence += " " * (piece.string[piece.start() - 1] == " ") + words
        elif words and (weight := float(piece["weight"] or 1)):
            parts.append(Part(words, weight * (_AGAINST if piece["minus"] else 1), bool(picture)))
    parts = [Part(sentence.strip()), *parts] if sentence.strip() else parts
    total = sum(part.weight for part in parts if part.weight > 0) or 1
    return Step(tuple(Part(one.text, one.weight / total, one.picture) for one in parts), tuple(phrases), tuple(banned))
