"""Reads the XML that the LIMSI and Vocapia speech recognisers write."""

from collections import Counter
from xml.etree.ElementTree import Element

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript, Word
from crosscut.speech.transcripts.documents import tag_name
from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.times import checked_times, read_seconds
from crosscut.speech.transcripts.word_times import cue_from_words, split_at_pauses


def parse(root: Element) -> Transcript:
    segments = [element for element in root.iter() if tag_name(element) == "speechsegment"]
    if not segments and tag_name(root) != "audiodoc":
        raise NotATranscript("XML, but neither TTML nor a LIMSI AudioDoc")
    cues = []
    languages: Counter[str | None] = Counter()
    for number, segment in enumerate(segments, 1):
        words = [_word(child, f"speech segment {number}") for child in segment if tag_name(child) == "word"]
        cues += [cue_from_words(group) for group in split_at_pauses(words)]
        languages[language_code(segment.get("lang"))] += len(words)
    if languages.total() != sum(tag_name(element) == "word" for element in root.iter()):
        raise TranscriptError("a Word is not directly inside a SpeechSegment")
    main_language = max(languages, key=lambda language: languages[language], default=None)
    return Transcript("limsi", tuple(cues), main_language)


def _word(element: Element, where: str) -> Word:
    start = read_seconds(element.get("stime"), where)
    end = start + read_seconds(element.get("dur"), where)
    return Word(*checked_times(start, end, where), element.text or "")
