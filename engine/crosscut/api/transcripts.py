"""Writes a video's words as a transcript file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.corrections import CorrectedWord
from crosscut.domain.spans import Span
from crosscut.domain.transcripts import Word
from crosscut.outputs.saving import replacing, require_replaceable
from crosscut.speech.transcripts.writing import WRITERS, VideoTranscript
from crosscut.store.text_index.tracks import pieces_of_rows
from crosscut.store.user_data.exports import ExportedTranscripts
from crosscut.store.videos.imported import ImportedVideo
from crosscut.store.videos.video import Video
from crosscut.text.cues import readable_cues

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


class Transcripts:
    def __init__(self, collection: "Collection") -> None:
        self._collection, self._exports = collection, ExportedTranscripts(collection.storage.user_data)

    def of(self, video: str) -> VideoTranscript:
        """Returns a video's words, with their corrections, in cues that are easy to read."""
        opened = self._collection.corrections.video(video)
        entry = opened.entry
        words = _each_once(opened) if isinstance(opened, ImportedVideo) else opened.overlay.edited.words
        if not (cues := readable_cues(words, entry.duration)):
            raise CrosscutError(f"{entry.name} has no words: {opened.why_missing(_whole(opened), 'speech')}")
        origin = opened.describe(_whole(opened)).origin or "imported"
        return VideoTranscript(entry.name, entry.language, origin, cues, has_word_times=not entry.imported)

    def text(self, video: str, format: str) -> str:
        """Returns what `export` would write. `format` is srt, vtt, txt or json."""
        write = WRITERS[_checked(format)]
        transcript = self.of(video)
        if not transcript.has_word_times:
            self._collection.progress.note("imported features time only whole rows, so the cues' times are estimates")
        text = write(transcript)
        try:
            self._exports.add(transcript.video, text.encode())
        except CrosscutError:
            self._collection.progress.note(
                "this export cannot be recorded in the collection, so keep it away from its video: "
                "an ingest would take it for that video's transcript"
            )
        return text

    def export(self, video: str, path: str | os.PathLike[str], format: str | None = None) -> Path:
        """Writes a file, in the format that its name ends in. Of transcripts, it replaces only an unchanged export."""
        path, name = Path(path), self._collection.videos.name_of(video)
        format = _checked(format) if format else self.format_of(path)
        is_earlier_export = self._exports.has(name, path) and not self._is_in_use(path)
        if not is_earlier_export:
            require_replaceable(path)
        text = self.text(name, format)
        with replacing(path, is_earlier_export) as temporary:
            temporary.write_bytes(text.encode())
        return path

    @staticmethod
    def format_of(path: Path) -> str:
        """Returns the format that a file's name asks for, or refuses the name."""
        return _checked(path.suffix.removeprefix("."), path)

    def _is_in_use(self, path: Path) -> bool:
        """An export can have become the transcript that a video's words come from."""
        used = self._collection.storage.catalog.transcripts()
        return os.path.realpath(path) in (os.path.realpath(one) for one in used if one.name == path.name)


def _checked(format: str, path: Path | None = None) -> str:
    if format.lower() not in WRITERS:
        what = f"the name {printable(path.name)} does not say" if path else f"{format!r} is not"
        raise CrosscutError(f"{what} a format for a transcript: use .srt, .vtt, .txt or .json")
    return format.lower()


def _whole(video: Video) -> Span:
    return Span(video.entry.name, 0, video.entry.duration)


def _each_once(video: ImportedVideo) -> list[Word]:
    """Returns the rows' text without the words that overlapping rows repeat, in pieces that follow one another."""
    pieces, words, free = pieces_of_rows(video.rows.times, video.rows.texts), list[Word](), 0.0
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        start = free if piece.start < free < piece.end else piece.start
        free = following.start if following and start < following.start < piece.end else piece.end
        words.append(replace(piece, start=start, end=free))
    return [
        CorrectedWord(word.start, word.end, word.text, "")
        if video.overlay.changes_between(word.start, word.end)
        else word
        for word in words
    ]
