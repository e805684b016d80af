"""What a study file says: the data, the models, the systems that are compared, and what they are scored by.

A path is as the file has it, relative to the file. An empty hash or a revision of None accepts whatever is found.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from crosscut.domain.adhoc_settings import SearcherSettings
from crosscut.domain.analysis import Modality
from crosscut.domain.judging import Question
from crosscut.domain.recipe import Recipe
from crosscut.domain.settings import PRESETS, ModelSettings, Training
from crosscut.domain.spans import Span

DataKind = Literal["videos", "transcripts", "features"]
Value = bool | int | float | str
Grid = dict[str, list[Value]]  # the values to try for each setting, such as `keywords` or `model.hidden`
MARKS_OF = "study"  # the assessor under whom a study keeps feedback marks


def preset_for(model: str, kind: DataKind) -> dict[str, Any]:
    """Returns the settings that a model of this name starts with. Imported features take only its training."""
    preset = PRESETS.get(model, {})
    return {key: value for key, value in preset.items() if kind != "features" or key in asdict(Training())}


@dataclass(frozen=True, slots=True)
class Data:
    """`videos` has each video's content hash, by name.

    `analysis` has, for each video with media, a hash of the words and keyframes that were found in it. `arrays` has the
    hash of each further array of a features file that a model reads.
    """

    kind: DataKind
    paths: tuple[str, ...] = ()
    transcripts: str = ""
    recogniser: str | None = None
    recogniser_revision: str | None = None
    screen_text: bool = False
    videos: dict[str, str] = field(default_factory=dict)
    analysis: dict[str, str] = field(default_factory=dict)
    arrays: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Arrays:
    """Which arrays of a features file a model takes as its modalities. An empty name leaves one out.

    `word2vec/text` learns vectors from an array of texts. `concepts/word2vec/ARRAY` learns them from the likeliest
    classes that the last layer of `classifier` gives to each vector.
    """

    speech: str = "speech"
    visual: str = "visual"
    speech_shared: str = "speech_shared"
    classifier: str = ""

    @property
    def are_learnt(self) -> bool:
        return "/" in self.speech + self.visual


@dataclass(frozen=True, slots=True)
class StudyModel:
    settings: ModelSettings
    text_revision: str | None = None
    visual_revision: str | None = None
    arrays: Arrays = Arrays()

    def revision(self, modality: Modality) -> str | None:
        return self.text_revision if modality == "speech" else self.visual_revision

    def changed(self, **changes: Any) -> "StudyModel":
        """Returns a copy with other settings. The revision of an encoder that is replaced is forgotten."""
        settings = self.settings.changed(**changes)
        text = self.text_revision if settings.text_encoder == self.settings.text_encoder else None
        visual = self.visual_revision if settings.visual_encoder == self.settings.visual_encoder else None
        return StudyModel(settings, text, visual, self.arrays)


@dataclass(frozen=True, slots=True)
class File:
    path: str
    hash: str = ""


@dataclass(frozen=True, slots=True)
class StudySearcher:
    """A W2VV++ model. Without a file of `captions`, it learns from the study's own."""

    settings: SearcherSettings
    captions: File | None = None


@dataclass(frozen=True, slots=True)
class StudyChannel:
    file: File
    space: Modality | None = None


@dataclass(frozen=True, slots=True)
class StudyLabels:
    """Grades from labels: a set that the study holds under `name`, or else a column of a file."""

    name: str = ""
    path: str = ""
    column: str = "label"
    sample: int | None = None
    seed: int = 0
    same_video: bool = False
    hash: str = ""


@dataclass(frozen=True, slots=True)
class Captioner:
    """How captions are generated. `model` is a pretrained model or a file, and empty for the usual one."""

    model: str = ""
    every: float = 5.0
    beam: int = 3


@dataclass(frozen=True, slots=True)
class StudyFile:
    """`recipes` and `runs` are the systems, and `row_names` has what the tables call some of them.

    The grades come from exactly one of `judged`, `labels` and `test_captions`. With no `seeds`, each model has its own.
    `plugins` has versions by name, and `pretrained` has the revisions of the cross-encoder and the captions' encoder.
    `kept` is what people brought or decided that changes rankings, under the keys that a backup has for it.
    """

    name: str
    data: Data
    models: dict[str, StudyModel]
    recipes: dict[str, Recipe]
    crosscut: str = ""
    measures: tuple[str, ...] = ()
    by: str = ""
    baseline: str = ""
    assessor: str = ""  # whose grades `judged` has, if they are one person's
    seeds: tuple[int, ...] = ()
    rerank: bool = False
    depth: int = 10
    row_names: dict[str, str] = field(default_factory=dict)
    grids: dict[str, Grid] = field(default_factory=dict)
    runs: dict[str, dict[str, list[Span]]] = field(default_factory=dict)
    searchers: dict[str, StudySearcher] = field(default_factory=dict)
    channels: dict[str, StudyChannel] = field(default_factory=dict)
    plugins: dict[str, str] = field(default_factory=dict)
    pretrained: dict[str, str] = field(default_factory=dict)
    captioner: Captioner | None = None
    judged: dict[Question, dict[Span, int]] = field(default_factory=dict)
    labels: StudyLabels | None = None
    test_captions: File | None = None
    kept: dict[str, Any] = field(default_factory=dict)
