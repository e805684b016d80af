"""The cosine between what two stretches of speech are about, with the talk around each taken in."""

from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.scope import Scope, Similarities


class Subject(Channel):
    name = label = "subject"
    help = "The weight of what the talk in and around a segment is about."
    kinds = ("anchor",)
    modality = "speech"
    indexed = True

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        if not (own := query.vectors.subject[0]).any():
            return None
        return Similarities.where(scope.of(scope.model.has_speech), scope.model.dot("subject", own, scope.rows))
