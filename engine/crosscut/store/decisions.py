"""Each video's choices and each model's settings. People decided them, so they are kept in people.sqlite."""

from collections.abc import Mapping

from crosscut import serial
from crosscut.settings import ModelSettings
from crosscut.store.catalog import Choices
from crosscut.store.people import People


class Decisions:
    def __init__(self, people: People) -> None:
        self._people = people

    def choices(self) -> dict[str, Choices]:
        return {video: Choices.from_json(text) for video, text in self._people.choices.all().items()}

    def set_choices(self, video: str, choices: Choices) -> None:
        if choices == Choices():
            self._people.choices.delete(video)
        else:
            self._people.choices.put(video, choices.to_json())

    def adopt_choices(self, found: Mapping[str, Choices]) -> None:
        """Keeps the choices of the videos that have none here yet."""
        if missing := found.keys() - self._people.choices.names():
            with self._people.database.transaction():
                for video in missing:
                    self.set_choices(video, found[video])

    def settings(self) -> dict[str, ModelSettings]:
        return {model: serial.load(ModelSettings, text) for model, text in self._people.models.all().items()}

    def set_settings(self, model: str, settings: ModelSettings) -> None:
        text = serial.dump(settings).decode()
        if self._people.models.get(model) != text:
            self._people.models.put(model, text)

    def adopt_settings(self, found: Mapping[str, ModelSettings]) -> None:
        """Keeps the settings of the models that have none here yet."""
        for model in found.keys() - self._people.models.names():
            self.set_settings(model, found[model])
