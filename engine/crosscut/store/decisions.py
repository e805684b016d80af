"""Each video's choices and each model's settings. People decided them, so they are kept in people.sqlite."""

from collections.abc import Mapping

from crosscut.base import serial
from crosscut.domain.adhoc_settings import SearcherSettings
from crosscut.domain.settings import ModelSettings
from crosscut.store.catalog import Choices
from crosscut.store.manifest import W2vvRecord
from crosscut.store.user_data import UserData


def settings_of_searcher(record: W2vvRecord) -> SearcherSettings:
    return SearcherSettings(record.settings, tuple(record.features))


class Decisions:
    def __init__(self, user_data: UserData) -> None:
        self._user_data = user_data

    def choices(self) -> dict[str, Choices]:
        return {video: Choices.from_json(text) for video, text in self._user_data.choices.all().items()}

    def set_choices(self, video: str, choices: Choices) -> None:
        if choices == Choices():
            self._user_data.choices.delete(video)
        else:
            self._user_data.choices.put(video, choices.to_json())

    def adopt_choices(self, found: Mapping[str, Choices]) -> None:
        """Keeps the choices of the videos that have none here yet."""
        if missing := found.keys() - self._user_data.choices.names():
            with self._user_data.database.transaction():
                for video in missing:
                    self.set_choices(video, found[video])

    def settings(self) -> dict[str, ModelSettings]:
        return {model: serial.load(ModelSettings, text) for model, text in self._user_data.models.all().items()}

    def set_settings(self, model: str, settings: ModelSettings) -> None:
        text = serial.dump(settings).decode()
        if self._user_data.models.get(model) != text:
            self._user_data.models.put(model, text)

    def searchers(self) -> dict[str, SearcherSettings]:
        return {name: serial.load(SearcherSettings, text) for name, text in self._user_data.searchers.all().items()}

    def set_searcher(self, name: str, settings: SearcherSettings) -> None:
        self._user_data.searchers.put(name, serial.dump(settings).decode())

    def adopt_settings(self, found: Mapping[str, ModelSettings]) -> None:
        """Keeps the settings of the models that have none here yet."""
        for model in found.keys() - self._user_data.models.names():
            self.set_settings(model, found[model])
