"""A segment, and the smaller parts of speech from which its vector is pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crosscut.base.vectors import Vectors
from crosscut.domain.analysis import State
from crosscut.domain.spans import Span
from crosscut.domain.transcripts import Word
from crosscut.domain.versions import MadeBy


@dataclass(frozen=True, slots=True)
class Segment:
    """A span with what is said in it. `origin` says where the words came from."""

    span: Span
    text: str
    origin: str
    speech: State
    visual: State

    @property
    def without_words(self) -> str:
        """What to show in place of an empty text. Imported features can have speech without its words."""
        return "(no speech)" if self.speech == "absent" else "(no words)"


@dataclass(frozen=True, slots=True)
class EncoderKeys:
    """Names the stored vectors of a model's two encoders.

    `shared` names those of speech in the pictures' own space, and `passages` those of each segment's words as a whole.
    Either is empty if the model has none.
    """

    text: str
    visual: str
    shared: str = field(default="", kw_only=True)
    passages: str = field(default="", kw_only=True)


@dataclass(frozen=True, slots=True)
class VersionedKeys(EncoderKeys):
    """The keys, with what makes the vectors that they name."""

    text_made_by: MadeBy
    visual_made_by: MadeBy
    shared_version: int


@dataclass(frozen=True)
class Sentence:
    """About a sentence of speech, which has one vector."""

    words: Sequence[Word]
    vector: Vectors
