"""Recognises, by its text, a cue that credits a subtitler or advertises a subtitle site.

The sound cannot show this over music, where a cue without detected speech may as well be a line of a song.
"""

import re

_MAX_WORDS = 25
_SUBTITLING = (
    r"(?:(?:english|closed|original|sdh) )?(?:sub(?:title[sd]?|titling|s|bed)|caption(?:s|ed|ing)|cc"
    r"|(?:re-?)?sync(?:ed|hed|hroni[sz]ed|hroni[sz]ation)?|timing|timed|translat(?:ed|ion)|transcri(?:bed|pt|ption)"
    r"|correct(?:ed|ions?)|ripped|encoded|proofread|reviewed|edited)"
)
_MADE = r"(?:(?:is|are|was|were) )?(?:made possible|brought to you|provided|sponsored|created|made|performed|done)"
_OTHER_LANGUAGES = (
    r"untertitel(?:ung)? (?:von|der|des|im auftrag)|untertitel(?:ung)? ?:|übersetzung ?:"
    r"|sous-titr(?:es|age)(?: \w+)? par|sous-titr(?:es|age) ?:|sous-titrage|traduction ?:"
    r"|subt[ií]tul(?:os|ado)(?: \w+)? por|subt[ií]tulos ?:|traducci[oó]n ?:|legenda[s]?(?: \w+)? por|legendas? ?:"
    r"|sottotitoli (?:di|a cura di|creati da\w*)|sottotitoli ?:|ondertitel(?:s|d|ing) door|ondertiteling ?:"
    r"|napisy ?:|субтитры (?:сделал|создавал|подготовил)\w*|субтитры ?:|редактор субтитров"
    r"|字幕(?:制作|製作|翻译|翻譯|翻訳|组|組)? ?[:：]|자막 ?(?:제작)? ?:"
)
_CREDIT = re.compile(
    rf"\W*(?:{_SUBTITLING}(?:(?:,| ?&| and| ?/) ?{_SUBTITLING})*(?: {_MADE})?(?: by\b| ?:)|{_OTHER_LANGUAGES})"
    r"|\W*(?:translator|reviewer|transcriber|subtitler) ?:",
    re.IGNORECASE,
)
_ADVERT = re.compile(
    r"opensubtitles|addic7ed|subscene|podnapisi|amara\.org|\byify\b|\byts\.[a-z]{2}|osdb\.link"
    r"|advertise your product or brand here|become (?:a )?vip member|rate this subtitle"
    r"|^\W*(?:downloaded from )?(?:https?://|www\.)\S+\W*$",
    re.IGNORECASE,
)


def is_credit(text: str) -> bool:
    """Somebody may really say such words, so a caller must still ask whether they are heard."""
    return len(text.split()) <= _MAX_WORDS and bool(_CREDIT.match(text) or _ADVERT.search(text))
