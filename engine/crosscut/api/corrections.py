"""Corrects the words that are said in a collection's videos, and lists those corrections."""

import time
import unicodedata
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed
from crosscut.domain.corrections import FINISH, Correction, Place
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.spans import clock
from crosscut.formats.backup import Edit
from crosscut.index.corrected_rows import differing_videos
from crosscut.index.model import IndexedModel
from crosscut.index.phrases import find_phrase
from crosscut.store.user_data.changes import Change, Draft, sentence
from crosscut.store.user_data.corrections import correction_row
from crosscut.store.videos.opening import open_video
from crosscut.store.videos.video import Video
from crosscut.text.correcting import EditedWords, Stretch
from crosscut.text.overlay import occurrences, occurrences_at
from crosscut.text.words import tokenise

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

__all__ = ["CorrectionPlan", "Corrections", "ListedCorrection", "Replacement"]


@dataclass(frozen=True, slots=True)
class Replacement:
    """One place that a correction will change: `old` becomes `new`, between the words `before` and `after`."""

    video: str
    start: float
    end: float
    old: str
    new: str
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class CorrectionPlan:
    """A correction that has not been made. `notes` says what it leaves alone."""

    old: str
    new: str
    summary: str
    replacements: tuple[Replacement, ...]
    notes: tuple[str, ...]
    whole_videos: bool = field(repr=False)

    @property
    def effect(self) -> str:
        videos = {one.video for one in self.replacements}
        return f"changes {counted(len(self.replacements), 'place')} in {counted(len(videos), 'video')}"

    @property
    def sentence(self) -> str:
        return sentence(self.summary, self.effect)


@dataclass(frozen=True, slots=True)
class ListedCorrection:
    """A correction of one video. `change` is the step of the history that `undo` takes to withdraw it.

    `at` is its time if it was made in one place. It changed `places` when it was made, and it changes `places_now`,
    which differs if the speech has been recognised again. That is None for a video that is not in the collection.
    """

    change: int | None
    video: str
    old: str
    new: str
    at: float | None
    places: int
    places_now: int | None


class Corrections:
    """A correction is saved with people's other work, and every reader has the new words from then on.

    Writing it into the models' files is a second step, `finish`, which needs the writer's lock and the encoders.
    """

    def __init__(self, collection: "Collection") -> None:
        self._collection, self._user_data = collection, collection.storage.user_data

    def plan(self, old: str, new: str, *, video: str | None = None, at: float | str | None = None) -> CorrectionPlan:
        """Finds what would change: everywhere, in one `video`, or there `at` one time. An empty `new` deletes."""
        old, new = _checked(old), _checked(new)
        if not tokenise(old):
            raise CrosscutError("give the words to correct, with at least one letter or digit")
        if old == new:
            raise CrosscutError("the old words and the new ones are the same")
        if at is not None and video is None:
            raise CrosscutError("a time needs a video: give --video too")
        if self._collection.models.lacks_corrections(DEFAULT_MODEL):
            self._collection.models.reopen(DEFAULT_MODEL)
        model = self._collection.models.get()
        video = None if video is None else self._collection.videos.name_of(video)
        names = self._videos_that_may_say(model, old) if video is None else [video]
        seconds = self._seconds(names[0], at) if at is not None else None
        replacements, in_other_case, progress = [], 0, self._collection.progress
        progress.begin("finding the words", len(names))
        try:
            for done, name in enumerate(names):
                progress.advance_to(done, name)
                words = self._opened(model, name).overlay.edited
                found, in_any_case = occurrences(words, old, new), occurrences(words, old, new, any_case=True)
                if seconds is None:
                    in_other_case += len(in_any_case) - len(found)
                else:
                    found = _at_one_time(words, found, seconds, f"{old!r} in {name}")
                replacements += [_replacement(name, words, stretch, old, new) for stretch in found]
        finally:
            progress.end()
        notes = []
        if in_other_case:
            others = f"{counted(in_other_case, 'place')} with other capitals"
            notes.append(f"{others}, which {old.lower()!r} would match, {'is' if in_other_case == 1 else 'are'} left")
        where = "" if video is None else f" in {video}"
        if not replacements:
            raise CrosscutError("; ".join([f"there is no {old!r} to correct{where}", *notes]))
        if model.entry(replacements[0].video).imported:
            notes.append("imported vectors stay as they are: the correction reaches only the words and the keywords")
        if seconds is not None:
            where += f" at {clock(replacements[0].start)}"
        summary = f"correct {old!r} to {new!r}{where}" if new else f"delete {old!r}{where}"
        return CorrectionPlan(old, new, summary, tuple(replacements), tuple(notes), seconds is None)

    def apply(self, plan: CorrectionPlan) -> Change:
        """Makes a planned correction one step of the history, and then finishes it if it can."""
        places: dict[str, list[Place]] = {}
        for one in plan.replacements:
            places.setdefault(one.video, []).append(Place(one.start, one.end, one.before, one.after))
        with self._user_data.database.transaction():
            if gone := sorted(self._user_data.identities.removed() & places.keys()):
                raise CrosscutError(f"nothing was changed, since {listed(gone)} has been removed meanwhile")
            # It must come after every earlier correction, even one from a machine whose clock is ahead.
            id, when = uuid.uuid4().hex, max(time.time_ns() // 1000, self._user_data.corrections.latest_time() + 1)
            corrections = (
                Correction(video, id, when, plan.old, plan.new, plan.whole_videos, tuple(own))
                for video, own in places.items()
            )
            edits = [Edit("corrections", None, correction_row(one)) for one in corrections]
            change = self._user_data.changes.commit(Draft(plan.summary, "correct", edits, clauses=[plan.effect]))
        self.finish_if_possible()
        return change

    def correct(self, old: str, new: str, *, video: str | None = None, at: float | str | None = None) -> Change:
        """Plans a correction and applies it."""
        return self.apply(self.plan(old, new, video=video, at=at))

    def all(self, video: str | None = None) -> list[ListedCorrection]:
        """Lists the corrections of one video or of all, oldest first."""
        stored, changes = self._user_data.corrections, self._user_data.changes
        corrections: Sequence[Correction] = stored.all()
        if video is not None:
            corrections = stored.of(self._collection.videos.name_of(video))
        steps: dict[str, int] = {}
        for change in changes.all():
            # An import brings the steps that made its corrections, and those are the ones to undo.
            for edit in changes.edits(change.id, ["corrections"]) if not change.undone_by else ():
                if edit.after and (change.kind not in ("import", "restore") or edit.after[1] not in steps):
                    steps[edit.after[1]] = change.id
        model = self._collection.models.get() if self._collection.models.manifest().models else None
        videos = {one.video for one in corrections if model is not None and one.video in model}
        changed = {name: self._opened(model, name).overlay.changed for name in videos if model is not None}
        return [
            ListedCorrection(
                *(steps.get(one.id), one.video, one.old, one.new),
                None if one.whole_video else one.places[0].start,
                len(one.places),
                changed.get(one.video, {}).get(one.id),
            )
            for one in corrections
        ]

    def names(self) -> list[str]:
        """Returns the names that guide recognition, which `ingest(names=...)` sets."""
        return sorted(self._user_data.names.names())

    def unfinished(self) -> list[str]:
        """Lists the videos whose latest corrections are not in the files of every model yet."""
        digests, records = self._user_data.corrections.digests(), self._collection.models.manifest().models.values()
        videos = {video for record in records for video in differing_videos(record, digests)}
        if videos:  # A backup can bring corrections of videos that are not here.
            videos &= set(self._collection.storage.catalog.names()) - self._user_data.identities.removed()
        return sorted(videos)

    def finish(self) -> None:
        """Encodes the corrected speech and writes the corrected videos into the models' files."""
        from crosscut.pipeline.building import build_corrections

        with self._collection.storage.writing("correction") as session:
            session.query_encoders = self._collection.models.encoders
            build_corrections(session)

    def finish_if_possible(self) -> None:
        """Like `finish`, but a failure is only a note, since the corrections are safe and can be read."""
        if not self._collection.storage.finishes_corrections:
            return
        try:
            if self.unfinished():
                self.finish()
        except CrosscutError as error:
            self._collection.progress.note(
                f"the words are saved, but their vectors are not made yet: {error}; {FINISH}"
            )

    def video(self, name: str) -> Video:
        """Opens a video with all its corrections."""
        return self._opened(self._collection.models.get(), self._collection.videos.name_of(name))

    def _opened(self, model: IndexedModel, name: str) -> Video:
        entry = replace(model.entry(name), corrections=self._user_data.corrections.of(name))
        return open_video(self._collection.folder, entry)

    def _videos_that_may_say(self, model: IndexedModel, old: str) -> list[str]:
        """Asks the index, so that no other video has to be opened. It may name some videos too many."""
        phrase = " ".join(token.form for token in tokenise(old, cased=False))
        found = (find_phrase(model.text, words).counts() for words in (phrase, f"{phrase}'s"))
        return sorted(set(model.unindexed).union(*found))

    def _seconds(self, video: str, at: float | str) -> float:
        return self._collection.queries.seconds(video, at)


def _checked(text: str) -> str:
    """Returns typed words as a transcript would have them."""
    if len(text) > limits.MAX_CORRECTION_CHARACTERS:
        raise CrosscutError(f"a correction can have at most {limits.MAX_CORRECTION_CHARACTERS} characters on each side")
    words = " ".join(text.split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in words):
        raise CrosscutError(f"{printable(words)} has a character that is not text")
    return unicodedata.normalize("NFC", words)


def _at_one_time(words: EditedWords, found: Sequence[Stretch], seconds: float, what: str) -> list[Stretch]:
    """Returns the one occurrence that a time means, with its repeats in overlapping rows, or says why there is none."""
    meant = occurrences_at(words, found, seconds)
    if len(meant) == 1 or not found:
        return meant[0] if meant else []
    if not meant:
        nearest = min((words.place_of(one).start for one in found), key=lambda start: abs(start - seconds))
        raise CrosscutError(f"there is no {what} near {clock(seconds)}: the nearest is at {clock(nearest)}")
    starts = [f"{words.place_of(group[0]).start:.3f}".rstrip("0").rstrip(".") for group in meant]
    how = "add a neighbouring word to both sides" if words.are_rows else f"give one of the times {listed(starts, 6)}"
    raise CrosscutError(f"{what} is said {len(meant)} times near {clock(seconds)}: {how}")


def _replacement(video: str, words: EditedWords, stretch: Stretch, old: str, new: str) -> Replacement:
    place, found = words.place_of(stretch), words.text[stretch.first : stretch.last]
    return Replacement(
        video, place.start, place.end, found, words.wording(stretch, old, new), place.before, place.after
    )
