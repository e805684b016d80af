"""Runs the stages of one file's analysis. Each is stored under a key of its inputs and version, and done once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from crosscut.base.errors import DamagedError, MediaError
from crosscut.domain.versions import NAMES, VERSIONS, MadeBy
from crosscut.media.decoder import Decoder
from crosscut.speech.recogniser import Recogniser
from crosscut.store.catalog import Listing, SeenFile
from crosscut.store.stages import Stages, stage_name

T = TypeVar("T")
Report = Callable[[str, float], None]  # what is being done, and the share of the file's work that is done


@dataclass(frozen=True, slots=True)
class AnalysisTools:
    decoder: Decoder
    recogniser: Recogniser
    names: tuple[str, ...] = ()  # these guide recognition


@dataclass(frozen=True, slots=True)
class Reuse:
    """A video's `earlier` analysis. Its stages are kept as they are, unless the user has asked to `update` them.

    Its words also keep the list of names that guided them, unless the user has just given `new_names`.
    """

    earlier: Listing | None = None
    update: bool = False
    new_names: bool = False

    @property
    def kept_names(self) -> str | None:
        """The key of the names with which stored words will do, or None if only the present names will."""
        if not self.earlier or self.update or self.new_names:
            return None
        return self.earlier.entry.maker_of(NAMES).name

    @property
    def made_by(self) -> Mapping[str, MadeBy]:
        return self.earlier.entry.made_by if self.earlier else {}

    def acceptable(self, stage: str, current: MadeBy) -> list[MadeBy]:
        """The makers whose stored result will do, the best first."""
        earlier = self.made_by.get(stage, MadeBy())
        if earlier.name not in ("", current.name):
            return [current]
        other_weights = earlier.name and not earlier.has_weights_of(current.name, current.revision)
        if self.update and (other_weights or earlier.is_outdated(stage)):
            return [current]
        return [earlier, current]


@dataclass(frozen=True, slots=True)
class FileProgress:
    """Reports the progress of one file's analysis. `length` is the file's, in seconds, if it is known."""

    report: Report
    length: float | None

    def reporter(self, doing: str, first: float, last: float) -> Callable[[float], None]:
        """Return a function that turns a time in the file into a share of the work between `first` and `last`."""
        length = self.length
        return lambda at: self.report(doing, first + (last - first) * min(at / length, 1) if length else first)


class StageRunner:
    """`names` and `made_by` record the stages that have been run or found so far."""

    def __init__(self, file: SeenFile, stages: Stages, recogniser: Recogniser, reuse: Reuse) -> None:
        self._file, self._stages, self._recogniser, self.reuse = file, stages, recogniser, reuse
        self.names: dict[str, str] = {}
        self.made_by: dict[str, MadeBy] = {}

    def stage(
        self,
        stage: str,
        inputs: Sequence[object],
        kind: type[T],
        compute: Callable[[], T],
        members: Callable[[T], Iterable[tuple[str, bytes]]] = lambda _: (),
    ) -> T:
        """The stored result, or else a new one. Where the recogniser is among the `inputs`, its weights count."""
        current, name_for = self._current_maker(stage, inputs), partial(self._name_for, stage, inputs)
        makers = self.reuse.acceptable(stage, current)
        for maker in makers:
            with suppress(DamagedError):
                result = self._stages.result(name_for(maker), kind)
                self.record(stage, name_for(maker), maker)
                return result
        self._before_computing(stage, name_for(makers[0]))
        result = compute()
        if self._file.has_changed():  # The result would be stored under the checksum of other content.
            raise MediaError("it changed or went away while it was being read")
        self._stages.put(name_for(current), result, members(result))
        self.record(stage, name_for(current), current)
        return result

    def is_stored(self, stage: str, inputs: Sequence[object]) -> bool:
        makers = self.reuse.acceptable(stage, self._current_maker(stage, inputs))
        return any(self._stages.has(self._name_for(stage, inputs, maker)) for maker in makers)

    def _current_maker(self, stage: str, inputs: Sequence[object]) -> MadeBy:
        if self._recogniser in inputs:
            return MadeBy(self._recogniser.name, self._recogniser.revision, VERSIONS[stage])
        return MadeBy(version=VERSIONS[stage])

    def _name_for(self, stage: str, inputs: Sequence[object], maker: MadeBy) -> str:
        recogniser = self._recogniser
        weights = f"{recogniser.name}@{maker.revision}" if maker.revision else recogniser.name
        return stage_name(stage, *(weights if one is recogniser else one for one in inputs), version=maker.version)

    def record(self, stage: str, name: str, maker: MadeBy) -> None:
        self.names[stage] = name
        if maker != MadeBy():
            self.made_by[stage] = maker

    def _before_computing(self, stage: str, name: str) -> None:
        pass


class NotStored(Exception):
    def __init__(self, stage: str, name: str) -> None:
        self.stage, self.name = stage, name


class StoredStageRunner(StageRunner):
    """Raises NotStored at the first stage that would have to be computed."""

    def _before_computing(self, stage: str, name: str) -> None:
        raise NotStored(stage, name)
