"""Reads and writes the XML files of anchors that MediaEval 2014 and TRECVID 2016 use."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.text_files import read_text
from crosscut.domain.spans import Span
from crosscut.formats import fields
from crosscut.formats.locations import LineError, in_file
from crosscut.formats.times import TimeParser
from crosscut.formats.xml_records import read_records


def read_anchors(path: Path, progress: Progress | None = None, *, seconds: bool = False) -> dict[str, Span]:
    """Return each anchor's span by its id. With `seconds`, the file's times are seconds and not minutes.seconds."""
    anchors: dict[str, Span] = {}
    with in_file(path, progress) as notes:
        records = read_records(read_text(path, notes=notes), "anchor")
        samples = []
        for record in records:
            samples += record.values.get("starttime", []) + record.values.get("endtime", [])
        times = TimeParser(samples, seconds=seconds)
        for record in records:
            try:
                name = fields.query_id(record.get("anchorId", "id"), "anchor id")
                start, end = record.get("startTime"), record.get("endTime")
                span = times.span(record.get("video", "fileName"), start, end)
                if times.read(start, "start") == times.read(end, "end"):
                    raise CrosscutError(f"the anchor {fields.shown(name)} ends where it starts")
                if anchors.setdefault(name, span) != span:
                    raise CrosscutError(f"the anchor id {fields.shown(name)} already names another span")
            except CrosscutError as error:
                raise LineError(record.line, error) from error
        notes.append(times.note())
    return anchors


def write_anchors(anchors: Mapping[str, Span]) -> str:
    """Return the anchors as XML in the 2016 form, with times rounded to whole seconds. Save it as UTF-8."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<anchors>"]
    for name, span in anchors.items():
        start, end = map(fields.format_minutes_seconds, fields.rounded(span))
        values = {
            "anchorId": fields.query_id(name, "anchor id"),
            "video": fields.identifier(span.video, "video name"),
            "startTime": start,
            "endTime": end,
        }
        elements = [f"    <{tag}>{escape(text, quote=False)}</{tag}>" for tag, text in values.items()]
        lines += ["  <anchor>", *elements, "  </anchor>"]
    return "\n".join([*lines, "</anchors>", ""])
