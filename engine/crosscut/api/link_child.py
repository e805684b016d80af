"""The child process of `link_batches`. Any error ends it, and its parent then ranks the batch."""

from functools import cache

from crosscut.api.collection import Collection
from crosscut.api.link_batches import state_of
from crosscut.base import serial
from crosscut.base.child_process import Message, Send, serve
from crosscut.base.errors import CrosscutError
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.ranking.ranker import Ranker


@cache
def _opened(root: str, stored_recipe: str, state: str) -> tuple[Ranker, Recipe]:
    recipe = serial.load(Recipe, stored_recipe)
    ranker = Collection(root, device="cpu").models.ranker(recipe.model)
    if state_of(ranker, recipe) != state:
        raise CrosscutError("the model has changed")
    return ranker, recipe


def _link(request: Message, _: Send) -> Message:
    ranker, recipe = _opened(request["root"], request["recipe"], request["state"])
    rankings = [ranker.rank(Span(**span), recipe, request["k"]) for span in request["spans"]]
    return {"rankings": serial.dump(rankings).decode()}


if __name__ == "__main__":
    serve(_link)
