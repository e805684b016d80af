"""Reads the `.info.json` that yt-dlp writes beside a download, or the lines that its `--dump-json` prints."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosscut.formats.locations import LineError
from crosscut.formats.metadata.records import NotCatalogueError, Record, Verbatim

SUFFIX = ".info.json"
# Each field, and the keys that can hold it, best first. The other keys describe the download and not the video.
_KEYS = {
    "date": ("upload_date", "release_date"),
    "url": ("webpage_url",),
    "playlist": ("playlist_title", "playlist"),
    "creator": ("creators", "creator"),
    "artist": ("artists", "artist"),
    "genre": ("genres", "genre"),
    "channel": ("channel", "uploader"),
}
_KEPT_AS_THEY_ARE = """
    title alt_title id description uploader upload_date release_date duration tags categories license language
    location series season season_number episode episode_number playlist_index album track cast view_count like_count
"""
_FIELDS = _KEYS | {key: (key,) for key in _KEPT_AS_THEY_ARE.split()}
_SPACE = re.compile(r"\s*")


def read_info_json(text: str, path: Path) -> list[Record]:
    videos = [video for document in _documents(text) for video in _videos(document)]
    if not videos:
        raise NotCatalogueError("describes no video: it should be an .info.json of yt-dlp, with an id and a title")
    if len(videos) == 1 and path.name.lower().endswith(SUFFIX):
        record = _record(videos[0], str(path))
        record.names.insert(0, str(path.absolute())[: -len(SUFFIX)])
        return [record]
    return [_record(video, f"{path}, video {number}") for number, video in enumerate(videos, 1)]


def _documents(text: str) -> Iterator[Any]:
    """Yields each of the JSON documents that follow each other in a text."""
    decoder, position, text = json.JSONDecoder(), 0, text.strip()
    while position < len(text):
        try:
            document, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise LineError(error.lineno, f"not valid JSON: {error.msg}") from error
        except (RecursionError, ValueError) as error:
            raise NotCatalogueError("is JSON that yt-dlp would not write") from error
        yield document
        space = _SPACE.match(text, end)
        position = space.end() if space else end


def _videos(document: Any) -> Iterator[dict[str, Any]]:
    """A playlist's own title and description are not those of any video, so only its entries count."""
    waiting = [document]
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            waiting += reversed(item)
        elif isinstance(item, dict) and item.get("_type") in ("playlist", "multi_video"):
            waiting.append(item.get("entries"))
        elif isinstance(item, dict) and item.get("id") and "title" in item:
            yield item


def _record(video: dict[str, Any], place: str) -> Record:
    names = [str(video[key]) for key in ("_filename", "filename", "id") if video.get(key)]
    record = Record(place, "yt-dlp", names)
    for name, keys in _FIELDS.items():
        given = next((video[key] for key in keys if video.get(key) not in (None, "", [])), None)
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, str | int | float):
                # JSON can spell half of a surrogate pair, which no database can store.
                text = str(value).strip().encode(errors="replace").decode()
                record.add(name, text if name.endswith("date") else Verbatim(text))
    return record
