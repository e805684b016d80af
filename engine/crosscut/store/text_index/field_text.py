"""Keeps the words of the catalogue's fields in an index of timed text of their own, so that no shard depends on them.

Those words have no times. Each value of a video gets a slot on a made-up timeline instead, so far from the next that no
phrase runs from one into the other. The slot's number leads back to the field, and its times are never shown.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from crosscut.base import serial
from crosscut.domain.intervals import Interval
from crosscut.domain.mentions import CATALOGUE
from crosscut.domain.metadata import Fields, title_field
from crosscut.domain.transcripts import Word
from crosscut.store.folder import Folder
from crosscut.store.text_index.arrays import Strings, map_arrays, string_arrays
from crosscut.store.text_index.building import VideoText, build_text_index
from crosscut.store.text_index.files import checked_checksum, store_with_checksum, text_index_name
from crosscut.store.text_index.reading import TextIndex
from crosscut.store.text_index.tracks import Track
from crosscut.store.user_data.metadata import StoredFields, fields_by_video

SLOT_SECONDS = 40
BETWEEN_VALUES = "\t"
_MOST_VALUES = 20_000  # of one video; more slots would not fit on its timeline
# BM25 scores two rows of each video, so that a long description does not drown the title: the title, and everything.
ROWS: Sequence[Interval] = ((0, SLOT_SECONDS), (0, SLOT_SECONDS * (_MOST_VALUES + 1)))
_SAMPLE_VIDEOS = 20


def searched_values(fields: Fields) -> dict[int, tuple[str, str]]:
    """Returns the field and the text in each of a video's slots. Slot 0 is kept for the title.

    Web addresses are left out, and so is a value that an earlier field repeats.
    """
    title, by_text = title_field(fields), dict[str, str]()
    for name, values in fields.items():
        for value in values:
            if not value.startswith(("http://", "https://")) or " " in value:
                by_text.setdefault(" ".join(value.split()), name)
    texts = list(by_text)[:_MOST_VALUES]
    first_slot = 0 if texts and by_text[texts[0]] == title else 1
    return {slot: (by_text[text], text) for slot, text in enumerate(texts, first_slot)}


def field_text_index(folder: Folder, stored: StoredFields) -> TextIndex:
    """Opens the index of the fields as they are now. If there is none, it is built, and stored if that is allowed."""
    rows = stored.rows()
    path = folder.field_text / f"{serial.key(rows)}-{text_index_name()}"
    if checked_checksum(path):
        with suppress(OSError):  # another process may have replaced it meanwhile
            return TextIndex(map_arrays(path))
    index = _build(fields_by_video(rows))
    with suppress(OSError):
        _store(folder, path, index)
    return index


def indexed_videos(index: TextIndex) -> list[str]:
    names = Strings(index.arrays, "videos")
    return names.all_in(range(len(names)))


def _build(by_video: Mapping[str, Fields]) -> TextIndex:
    words = [
        [
            Word(slot * SLOT_SECONDS, slot * SLOT_SECONDS + 1, BETWEEN_VALUES + text)
            for slot, (_, text) in searched_values(fields).items()
        ]
        for fields in by_video.values()
    ]
    # One record has too few sentences to tell its language, so the whole catalogue is taken to have one.
    sample = [max(own, key=lambda word: len(word.text)) for own in words[:_SAMPLE_VIDEOS] if own]
    language = Track.of_words(CATALOGUE, None, sample).language
    index = build_text_index([VideoText([Track.of_words(CATALOGUE, language, own)], ROWS) for own in words])
    return TextIndex({**index.arrays, **string_arrays("videos", list(by_video))})


def _store(folder: Folder, path: Path, index: TextIndex) -> None:
    for outdated in list(folder.field_text.glob("[!.]*")):
        outdated.unlink(missing_ok=True)
    store_with_checksum(folder, path, index)
