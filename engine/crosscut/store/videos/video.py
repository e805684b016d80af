"""What can be asked of any span of an analysed video, whether it was ingested or imported."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

from crosscut.base.vectors import Vectors
from crosscut.domain.analysis import Modality, VideoEntry
from crosscut.domain.media import Feed, Keyframe, Probe
from crosscut.domain.segments import EncoderKeys, Segment, Sentence
from crosscut.domain.settings import Cutting
from crosscut.domain.spans import Span, clock
from crosscut.domain.timecode import Timecode
from crosscut.domain.transcripts import Word
from crosscut.models.fusion.space import Pooled
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages
from crosscut.text.overlay import Overlay


class Video(ABC):
    def __init__(self, folder: Folder, entry: VideoEntry) -> None:
        self.entry = entry
        self.stages = Stages(folder, entry.content)

    @cached_property
    @abstractmethod
    def overlay(self) -> Overlay:
        """All the video's words, with its corrections."""

    @abstractmethod
    def cut(self, cutting: Cutting) -> list[Span]: ...

    @abstractmethod
    def shots(self) -> Sequence[tuple[float, float]]: ...

    @abstractmethod
    def describe(self, span: Span) -> Segment: ...

    @abstractmethod
    def pool(self, spans: Sequence[Span], keys: EncoderKeys) -> tuple[Vectors, Vectors]:
        """Speech and visual vectors of unit length, or zeros. Width 0 if the whole video lacks one."""

    @abstractmethod
    def pool_shared(self, spans: Sequence[Span], keys: EncoderKeys) -> Vectors:
        """Speech in the pictures' own space, of unit length, or zeros. Width 0 if the video has none."""

    def pool_all(self, spans: Sequence[Span], keys: EncoderKeys) -> Pooled:
        return Pooled(*self.pool(spans, keys), self.pool_shared(spans, keys))

    @abstractmethod
    def timeline(self, modality: Modality) -> list[tuple[float, float]]:
        """When the modality is present."""

    @abstractmethod
    def why_missing(self, span: Span, modality: Modality) -> str: ...

    @abstractmethod
    def words_in(self, span: Span) -> list[Word]: ...

    def sentences_in(self, span: Span, keys: EncoderKeys) -> list[Sentence]:
        """Each with only those of its words that lie in the span."""
        return []

    def shared_sentences(self, span: Span, keys: EncoderKeys) -> list[Sentence]:
        """The sentences with their vectors in the pictures' own space, and with those words that lie in the span."""
        return []

    def translation_of(self, span: Span) -> tuple[str, str] | None:
        """A language and a text that people wrote for this span, but that is not what was said."""
        return None

    def vector_stages(self, keys: EncoderKeys) -> dict[str, str]:
        return {}

    @cached_property
    def probe(self) -> Probe | None:
        """What was found in the file's headers. A video that was imported without a file has none."""
        name = self.entry.stages.get("probe")
        return self.stages.result(name, Probe) if name else None

    @cached_property
    def timecode(self) -> Timecode | None:
        """The source timecode of the first frame, if the file has one."""
        return self.probe.timecode if self.probe else None

    @property
    def first_frame(self) -> float:
        """When the first frame is shown. The sound may begin earlier."""
        return self.probe.first_frame if self.probe else 0.0

    def clock(self, time: float) -> str:
        """A time for people to read, such as `0:08 (10:00:08:12)` where there is a source timecode."""
        return f"{clock(time)} ({self.timecode.after(time - self.first_frame)})" if self.timecode else clock(time)

    @property
    def feeds(self) -> tuple[Feed, ...]:
        """The audio tracks and channels that the words came from."""
        return ()

    @property
    def keyframes(self) -> Sequence[Keyframe]:
        return ()

    def keyframes_in(self, span: Span) -> range:
        """Positions in `keyframes`."""
        return range(0)

    def keyframe_vectors(self, keys: EncoderKeys) -> Vectors | None:
        return None

    def pictures(self, numbers: Sequence[int]) -> list[bytes]:
        """Small WebP files."""
        return list(self.stages.members(self.entry.stages["keyframes"], (f"{n}.webp" for n in numbers)))
