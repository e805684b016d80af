"""Describes a comparison in a collection as a study, which holds all that is needed to repeat it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from crosscut.api.collection import Collection
from crosscut.api.provenance import cross_encoder_of
from crosscut.api.recipe_models import RecipeModels
from crosscut.api.studies.kept import kept_of, plain
from crosscut.api.studies.sources import FeatureFiles, described, entries_of, kind_of
from crosscut.api.systems import Source, Systems
from crosscut.base.checksums import content_revision
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.controls import Kind
from crosscut.domain.judging import Question, Topic
from crosscut.domain.recipe import Recipe
from crosscut.domain.settings import DEFAULT_MODEL, PRESETS, Cutting
from crosscut.domain.spans import Span
from crosscut.domain.studies import (
    MARKS_OF,
    Data,
    File,
    Grid,
    StudyChannel,
    StudyFile,
    StudyLabels,
    StudyModel,
    StudySearcher,
    preset_for,
)
from crosscut.formats.backup import Mark
from crosscut.pipeline.freshness import caption_encoder

_MOST_FOLDERS = 20  # the data of a study that lies in more folders is named by the one that holds them all


@dataclass(frozen=True, slots=True)
class Request:
    """What `Studies.save` was asked for."""

    name: str
    systems: Sequence[str | Recipe]
    grids: Mapping[str, Grid]
    topics: bool
    assessor: str | None
    labels: str | None
    data: Sequence[Path]
    captions: Path | None
    marks_of: str | None


class Describer:
    def __init__(self, collection: Collection, request: Request) -> None:
        self._collection, self._request = collection, request
        self._known, self._entries = RecipeModels(collection.models.sources), entries_of(collection)
        self._judged = self._grades()
        self._kind: Kind = "search" if any(isinstance(one, Topic) for one in self._judged) else "anchor"
        self._systems = self._find_systems()
        self._recipes = {name: one for name, one in self._systems.items() if isinstance(one, Recipe)}
        self._tried = [*self._recipes.values(), *self._grid_recipes()]

    def study(self) -> StudyFile:
        """Returns the study, with absolute paths."""
        collection, request = self._collection, self._request
        searchers = {one.searcher: self._searcher(one.searcher) for one in self._tried if _weight(one, "w2vv")}
        features = (name for one in searchers.values() for name in one.settings.features)
        models = dict.fromkeys([DEFAULT_MODEL, *(recipe.model for recipe in self._tried), *features])
        additions = {one for recipe in self._tried for one in collection.registry.additions(recipe)}
        plugins = {one.name: one.version for one in additions if one.kind != "vectors"}
        used = {one.name for one in additions}
        channels = {
            name: StudyChannel(File(record.file, record.hash), record.space)
            for name, record in collection.vectors.all().items()
            if name in used or plugins  # a plug-in may read any imported vectors
        }
        uses_captions = any(one.boost or _weight(one, "captions") for one in self._tried)
        has_captions = uses_captions or any(one.captions is None for one in searchers.values())
        first, labels = next(iter(self._systems)), request.labels if not self._judged else None
        return StudyFile(
            name=request.name,
            data=self._data(),
            models={name: self._model(name) for name in models},
            recipes=self._recipes,
            crosscut=metadata.version("crosscut"),
            baseline="" if first in self._recipes else first,
            assessor=request.assessor or "",
            grids=dict(request.grids),
            runs={name: one.results for name, one in self._systems.items() if not isinstance(one, Recipe)},
            searchers=searchers,
            channels=channels,
            plugins=dict(sorted(plugins.items())),
            pretrained=self._pretrained(uses_captions),
            judged=self._judged,
            labels=StudyLabels(labels, hash=collection.labels.hash(labels)) if labels else None,
            kept=self._kept(has_captions, labels),
        )

    def _grades(self) -> dict[Question, dict[Span, int]]:
        """Anchors that come from labels are not listed, since each has a grade for every labelled segment."""
        collection, request = self._collection, self._request
        if request.labels and request.assessor:
            raise CrosscutError("labels are nobody's grades: give labels or an assessor, not both")
        if request.labels and not request.topics:
            collection.labels.get(request.labels)
            return {}
        if request.labels:
            return {topic: dict(grades) for topic, grades in collection.labels.judged(request.labels, True).items()}
        judged = collection.study.required_grades(request.topics, request.assessor)
        return {question: dict(grades) for question, grades in judged.items()}

    def _find_systems(self) -> dict[str, Source]:
        systems: dict[str, Source] = {}
        for given in self._request.systems:
            source = Systems(self._collection).source(given) if isinstance(given, str) else given
            if isinstance(source, Recipe):
                name = source.name
            else:
                name = source.origin if Path(str(given)).is_file() else str(given)
            if systems.setdefault(name, source) != source:
                raise CrosscutError(f"two different recipes or runs are named {name}: give each a name of its own")
        if not any(isinstance(source, Recipe) for source in systems.values()):
            raise CrosscutError("a study needs a recipe, such as default")
        return systems

    def _grid_recipes(self) -> Iterable[Recipe]:
        """Yields enough of each grid's recipes to show every model, channel and plug-in that it uses."""
        for name, grid in self._request.grids.items():
            if name not in self._recipes:
                raise CrosscutError(f"a grid is for one of the study's recipes, and {name!r} is not one")
            for key, values in grid.items():
                for value in values if "." not in key else ():
                    settings = [f"{key}={value}"]
                    yield self._collection.registry.with_settings(self._recipes[name], settings, lambda model: {})

    def _model(self, name: str) -> StudyModel:
        """A model that is not trained yet has the settings that its training would start from."""
        record, settings = self._collection.models.manifest().models.get(name), self._known.models()
        if record:
            model = StudyModel(record.learnt.settings, record.learnt.text_revision, record.learnt.visual_revision)
        elif name in settings:
            model = StudyModel(settings[name])
        elif name in PRESETS:
            model = self._model(DEFAULT_MODEL).changed(**preset_for(name, kind_of(self._entries)))
        else:
            raise CrosscutError(f"there is no model named {name}: `crosscut train --model {name}` makes it")
        if kind_of(self._entries) == "features":  # they are already cut
            return replace(model, settings=replace(model.settings, cutting=Cutting()))
        return replace(model, visual_revision=None) if kind_of(self._entries) == "transcripts" else model

    def _searcher(self, name: str) -> StudySearcher:
        if not (settings := self._known.searchers().get(name)):
            raise CrosscutError(f"there is no W2VV++ named {name}: `crosscut train-search --name {name}` makes it")
        if path := self._request.captions:
            return StudySearcher(settings, File(str(path.absolute()), content_revision(path)))
        record, own = self._collection.models.manifest().searchers.get(name), len(self._collection.captions())
        if not own or (record and record.fit.captions != own):
            raise CrosscutError(f"name the file of captions that the W2VV++ {name} learns from, with --captions")
        return StudySearcher(settings)

    def _data(self) -> Data:
        collection, kind = self._collection, kind_of(self._entries)
        manifest = collection.models.manifest()
        data = described(Data(kind, screen_text=manifest.screen_text), collection, self._entries)
        paths = self._request.data or self._folders()
        if kind == "features" and paths:
            held = FeatureFiles(data, paths, set()).found.videos
            if other := sum(held.get(name) != content for name, content in data.videos.items()):
                raise CrosscutError(f"--data lacks the collection's rows for {counted(other, 'video')}")
        data = replace(data, paths=tuple(str(path.absolute()) for path in paths))
        if kind != "videos":
            return data
        folders = self._transcript_folders()
        return replace(
            data,
            transcripts=os.path.commonpath(folders) if folders else "",
            recogniser=manifest.recogniser,
            recogniser_revision=manifest.recogniser_revision,
        )

    def _folders(self) -> list[Path]:
        """Returns the folders that hold the videos and the transcripts. Nothing records a features file's path."""
        catalog = self._collection.storage.catalog
        paths = catalog.paths()
        files = [
            next(iter(paths.get(name, ())), listing.transcript)
            for name, listing in catalog.listings().items()
            if name in self._entries
        ]
        folders = {file.parent for file in files if file}
        outer = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
        return outer if len(outer) <= _MOST_FOLDERS else [Path(os.path.commonpath(outer))]

    def _transcript_folders(self) -> list[Path]:
        choices = self._collection.storage.catalog.choices()
        return [one.transcripts for name, one in choices.items() if one.transcripts and name in self._entries]

    def _pretrained(self, uses_captions: bool) -> dict[str, str]:
        collection, trained = self._collection, self._collection.models.manifest().models
        recipes = (one if one.model in trained else replace(one, model=DEFAULT_MODEL) for one in self._tried)
        used = [cross_encoder_of(collection, recipe, self._kind) for recipe in recipes]
        if uses_captions:
            used.append(caption_encoder(collection.folder))
        return {one.name: one.revision for one in used if one and one.revision}

    def _kept(self, has_captions: bool, labels: str | None) -> dict[str, Any]:
        collection = self._collection
        kept = kept_of(
            collection.storage.user_data, ("choices", "names", "shots", "corrections", "fields"), self._entries
        )
        choices = {video: own | {"transcripts": None} for video, own in kept["choices"].items()}
        kept["choices"] = {video: own for video, own in choices.items() if any(own.values())}
        if has_captions:
            kept["captions"] = defaultdict(list)
            for caption in collection.captions():
                kept["captions"][caption.span.video].append(plain(caption))
        if any(recipe.feedback for recipe in self._tried):
            assessor = collection.assessor(self._request.assessor or self._request.marks_of)
            marks = ((one.id, *mark) for one in self._judged for mark in assessor.marks(one).items())
            kept["marks"] = plain([Mark(query, span, MARKS_OF, liked) for query, span, liked in marks])
        if labels:
            kept["labels"] = {labels: plain(collection.labels.get(labels))}
        return {key: part for key, part in kept.items() if part}


def _weight(recipe: Recipe, channel: str) -> float:
    return (recipe.weights or {}).get(channel, 0)
