"""Writes submissions for TRECVID's ad-hoc search task, and matches its topic numbers to those in its qrels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

_DOCTYPE = 'SYSTEM "https://www-nlpir.nist.gov/projects/tv2018/dtds/videoAdhocSearchResults.dtd"'


@dataclass(frozen=True, slots=True)
class TopicResult:
    number: str
    seconds: float
    shots: Sequence[str]


def qrels_prefix(topics: Iterable[str]) -> str:
    """Return what the qrels put before these topic ids.

    NIST numbers its ad-hoc topics from 501, and its qrels write them with a 1 in front.
    """
    are_nist_topics = all(len(id) == 3 and id.isascii() and id.isdigit() and int(id) > 500 for id in topics)
    return "1" if are_nist_topics else ""


def submission_xml(results: Iterable[TopicResult], team: str, description: str) -> str:
    """Return the XML of a submission, declared as a fully automatic run of the main task, trained on any other data."""
    root = Element("videoAdhocSearchResults")
    attributes = {
        "trType": "D",
        "class": "F",
        "task": "M",
        "novelty": "C",
        "pid": team,
        "priority": "1",
        "desc": description,
    }
    run = SubElement(root, "videoAdhocSearchRunResult", attributes)
    for result in results:
        topic = SubElement(run, "videoAdhocSearchTopicResult", tNum=result.number, elapsedTime=f"{result.seconds:.1f}")
        for rank, shot in enumerate(result.shots, 1):
            SubElement(topic, "item", seqNum=str(rank), shotId=shot)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag} {_DOCTYPE}>\n{tostring(root, "unicode")}\n'
