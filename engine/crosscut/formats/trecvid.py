"""Writes submissions for TRECVID's ad-hoc search task, and matches its topic numbers to those in its qrels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

MOST_SHOTS = 1000  # for each topic
# The attributes `task` and `novelty` came with the DTD of 2019.
_DOCTYPE = 'SYSTEM "https://www-nlpir.nist.gov/projects/tv2019/dtds/videoAdhocSearchResults.dtd"'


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


def submission_xml(results: Iterable[TopicResult], team: str, description: str, has_feedback: bool = False) -> str:
    """Return the XML of a submission for the main task, declared as trained on any other data.

    It is a fully automatic run, or with `has_feedback` a relevance feedback run.
    """
    root = Element("videoAdhocSearchResults")
    attributes = {
        "trType": "D",
        "class": "R" if has_feedback else "F",
        "task": "M",
        "novelty": "C",
        "pid": team,
        "priority": "1",
        "desc": description,
    }
    run = SubElement(root, "videoAdhocSearchRunResult", attributes)
    for result in results:
        seconds = max(math.ceil(result.seconds), 1)  # NIST's checker reads a whole number
        topic = SubElement(run, "videoAdhocSearchTopicResult", tNum=result.number, elapsedTime=str(seconds))
        for rank, shot in enumerate(result.shots, 1):
            SubElement(topic, "item", seqNum=str(rank), shotId=shot)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag} {_DOCTYPE}>\n{tostring(root, "unicode")}\n'
