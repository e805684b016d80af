"""How the explorer starts: at the last place, unless the command line says otherwise."""

from dataclasses import replace

from crosscut import Collection, Topic
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut_tui.state.place import Place
from crosscut_tui.state.session import Session


class Startup:
    def __init__(self, collection: Collection, assessor: str | None, recipe: str | None, pool: str | None) -> None:
        self.collection, self._assessor = collection, collection.assessor(assessor)
        self.place, self._recipe, self._pool = Place.from_json(self._assessor.place), recipe, pool

    def session(self) -> Session | None:
        """None while the collection has no segments."""
        if DEFAULT_MODEL not in self.collection.models.manifest().models:
            return None
        place = self.place
        if self._recipe:
            recipe = self.collection.recipes.get(self._recipe)
            self.collection.models.get(recipe.model)
            if not self.collection.recipes.is_ready(recipe):
                self.collection.link(Topic.of("any"), 1, recipe, wait=False)  # Its error names the missing command.
            place = replace(place, recipe=recipe, mode="ranked")
        session = Session(self.collection, self._assessor, place)
        if self._pool and (session.mode, session.pool) != ("blind", self._pool):
            session.enter("blind", self._pool)
        return session
