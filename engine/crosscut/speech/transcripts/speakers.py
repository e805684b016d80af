"""Removes speakers' labels, such as "Ann:" and "-[Ann]", from the start of lines.

Speech has colons too, so the whole file is examined to decide what is a label.
"""

import re
from collections import Counter
from collections.abc import Sequence

_SPEAKER_CHANGE = re.compile(r"^>>+ ?")
_LABEL = re.compile(r"(?:[-–] ?)?([^\W_][^:：!?\"]{0,59}?|\[[^\[\]]{1,30}\]) ?(?::(?: |$)|： ?)")
_NUMBERED_SPEAKER = re.compile(r"\[?(?:speaker|spk)(?:[ _]?\d+|[ _][a-z])\]?", re.IGNORECASE)
_NOT_A_NAME = re.compile(
    r"(?:note|warning|caution|tip|hint|important|remember|example|question|answer|problem|solution|step|rule"
    r"|part|chapter|lesson|number|one|two|three|first|second|third|next|finally|ok|okay|yes|no|so|look|listen"
    r"|breaking|update|fact|\d+)(?: \w+)?|.* (?:said|says|asked|is|are|was|this)",
    re.IGNORECASE,
)
# A label in brackets opens a line, or follows a dash after the end of another speaker's sentence.
_BRACKETED_LABEL = re.compile(
    r"(?:^|(?<=[.!?…]) (?=[-–—]))(?P<dash>[-–—] ?)?"
    r"(?P<label>\[[^\[\]/][^\[\]]{0,59}\]|\([^()]{1,60}\)|【[^【】]{1,30}】|（[^（）]{1,30}）)[:：]? *(?P<next>\W*\w)"
)
_BRACKETS_AND_DASHES = re.compile(r"(?:\[[^\[\]]*\]|\([^()]*\)|【[^【】]*】|（[^（）]*）)[:：]?|(?<!\w)[-–—]|\s")
_NOT_IN_A_LABEL = frozenset({"i", "we", "you", "he", "she", "it", "they", "the", "this", "that", "is", "was", "not"})
_MAX_NAME_WORDS = 6
_MIN_LABELLED_SHARE = 0.6


def without_labels(cues: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return the lines of each cue without their speakers' labels. The lines must have no markup."""
    names = _speaker_names({lines[0] for lines in cues if lines})  # a repeated line counts once
    return [_remove_labels(lines, names) for lines in cues]


def without_bracketed_labels(line: str) -> str:
    """Return a line without labels such as "-[Ron]", "[woman on radio]" and "(RON)".

    Brackets also hold words that an editor put into a sentence, and asides that are said. So a label needs a sentence
    after it, and in round brackets it must be a name. After a dash, any square brackets will do.
    """

    def replacement(found: re.Match[str]) -> str:
        inside, is_round = found["label"][1:-1].strip(), found["label"][0] in "(（"
        words, opens_sentence = inside.casefold().split(), not found["next"][-1].islower()
        may_be_label = len(words) <= _MAX_NAME_WORDS and _NOT_IN_A_LABEL.isdisjoint(words)
        may_be_label = may_be_label and not _NOT_A_NAME.fullmatch(inside)
        if is_round:
            is_label = may_be_label and opens_sentence and looks_like_name(inside) and len(inside) > 1
        else:
            is_label = bool(found["dash"]) or (may_be_label and opens_sentence)
        return f" {found['next']}" if is_label else found[0]

    return _BRACKETED_LABEL.sub(replacement, line).lstrip()


def same_but_for_labels(one: str, other: str) -> bool:
    """Return whether two texts differ only in what is in brackets, and in the dashes that open speakers' lines."""
    return one == other or _BRACKETS_AND_DASHES.sub("", one) == _BRACKETS_AND_DASHES.sub("", other)


def looks_like_name(text: str) -> bool:
    """Return whether a line is a few words that start and end with a capital, and is not a sentence or a heading."""
    words = text.split()
    if not 0 < len(words) <= _MAX_NAME_WORDS or words[-1][-1] in ".,:!?…。":
        return False
    return not (words[0][0].islower() or words[-1][0].islower())


def _speaker_names(first_lines: set[str]) -> set[str]:
    """Return the speakers' names if most cues start with one, and otherwise none.

    Zoom starts nearly every cue with a name, which may be anything that a participant typed.
    """
    labels = Counter(label[1] for line in first_lines if (label := _label(line)))
    if labels.total() < _MIN_LABELLED_SHARE * len(first_lines):
        return set()
    if any(count > 1 for count in labels.values()):
        return set(labels)
    return {name for name in labels if name.istitle() and (len(labels) > 1 or " " in name)}


def _label(line: str) -> re.Match[str] | None:
    label = _LABEL.match(line)
    if label is None or _NOT_A_NAME.fullmatch(label[1]) or len(label[1].split()) > _MAX_NAME_WORDS:
        return None
    return label


def _remove_labels(lines: Sequence[str], names: set[str]) -> list[str]:
    result = []
    opens_sentence = True
    for line in lines:
        line, speaker_changed = _SPEAKER_CHANGE.subn("", line)
        may_have_label = opens_sentence or speaker_changed or line.startswith("-")
        if may_have_label and (label := _label(line)):
            name, rest = label[1], line[label.end() :]
            # "JOHN: Hello" names a speaker, "DNA: the molecule" does not.
            # If the rest of the line is in capitals too, the name's capitals prove nothing.
            is_capitalised = name.isupper() and not rest[:1].islower() and not (rest.isupper() and " " in rest)
            is_announced = speaker_changed and (name.istitle() or name.isupper())
            if name in names or is_capitalised or is_announced or _NUMBERED_SPEAKER.fullmatch(name):
                line = rest
        if may_have_label or line.startswith(("–", "—")):
            line = without_bracketed_labels(line)
        result.append(line)
        opens_sentence = not line or line[-1] in ".!?…])"
    return result
