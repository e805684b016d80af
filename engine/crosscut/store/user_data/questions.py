"""Stores anchors and topics, which are together called questions."""

from crosscut.base.errors import CrosscutError
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.formats.backup import Rename
from crosscut.store.database import Database
from crosscut.store.user_data.anchors import Anchors
from crosscut.store.user_data.changes import Changes, Draft
from crosscut.store.user_data.shelves import Shelf


class Questions:
    """Looks up and stores anchors and topics. They share one set of ids, to which judgments refer."""

    def __init__(self, database: Database, anchors: Anchors, topics: Shelf, changes: Changes) -> None:
        self._database, self._anchors, self._topics, self._changes = database, anchors, topics, changes

    def topics(self) -> list[Topic]:
        return [Topic(id, text) for id, text in self._topics.all().items()]

    def topic_for(self, text: str) -> Topic:
        """Returns the stored topic with this text, or else the one that judging it would store."""
        new = Topic.of(text)
        return next((topic for topic in self.topics() if topic.text == new.text), new)

    def name(self, topic: Topic, id: str) -> Topic:
        """Gives a topic an id in place of its automatic one. All that refers to it follows."""
        with self._database.transaction():
            if id != topic.id and topic != Topic.of(topic.text):
                raise CrosscutError(f"that query is already the topic {topic.id}")
            named = Topic(id, topic.text)
            if id != topic.id and self._topics.get(topic.id) is not None:
                self._require_unused(id)
                renames = [Rename("query", topic.id, id)]
                self._changes.commit(Draft(f"rename the topic {topic.id} to {id}", "rename", renames=renames))
            with self._changes.recording(f"save the topic {id}", "save"):
                self.keep(named)
        return named

    def stored(self, id: str) -> Question | None:
        """Returns the anchor or the topic with this id, if there is one."""
        anchor = self._anchors.by_id(id)
        text = None if anchor else self._topics.get(id)
        return anchor if text is None else Topic(id, text)

    def keep_judged(self, question: Question) -> str:
        """Stores a question that is being judged, and returns the id that its grades go to."""
        if self.stored(question.id) == question:
            return question.id
        id = self.current_id(question)
        if id == question.id:
            self.keep(question)
        return id

    def current_id(self, question: Question) -> str:
        """Returns a question's id after any renames. A file, or an explorer that stayed open, may have the old one."""
        if _same(self.stored(question.id), question):
            return question.id
        id = self.id_after_renames(question.id)
        return id if _same(self.stored(id), question) else question.id

    def id_after_renames(self, id: str) -> str:
        for rename in self._changes.renames():
            if (rename.kind, rename.old) == ("query", id):
                id = rename.new
        return id

    def differs(self, question: Question) -> bool:
        """Tells whether the question's id is stored with another span (an anchor) or another text (a topic)."""
        known = self.stored(question.id)
        return isinstance(known, type(question)) and not _same(known, question)

    def keep(self, question: Question) -> None:
        """Stores an anchor or a topic. It refuses an id that belongs to a different one."""
        with self._database.transaction():
            known = self.stored(question.id)
            if isinstance(question, Anchor) and not isinstance(known, Topic):
                self._anchors.keep(question)
            elif known != question:
                self._require_unused(question.id)
                assert isinstance(question, Topic)
                self._topics.put(question.id, question.text)

    def _require_unused(self, id: str) -> None:
        if known := self.stored(id):
            what = f"the topic {known.text!r}" if isinstance(known, Topic) else "an anchor's id"
            raise CrosscutError(f"{id} is already {what}")


def _same(stored: Question | None, question: Question) -> bool:
    """Tells whether both have the same span or the same text, whatever their ids."""
    if isinstance(question, Anchor):
        return isinstance(stored, Anchor) and stored.span == question.span
    return isinstance(stored, Topic) and stored.text == question.text
