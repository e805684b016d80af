"""Tells what an audio or subtitle track is for, from its dispositions, its language tag and its title."""

import re
import unicodedata

from av.stream import Disposition

from crosscut.domain.media import Role

# In both tables the first role that fits is taken, so "Commentary (SDH)" is a commentary.
_DISPOSITIONS: dict[Role, Disposition] = {
    "commentary": Disposition.comment,
    "description": Disposition.visual_impaired | Disposition.descriptions,
    "forced": Disposition.forced,
    "effects": Disposition.clean_effects | Disposition.karaoke,
    "hearing-impaired": Disposition.hearing_impaired | Disposition.captions,
    "dub": Disposition.dub,
    "original": Disposition.original,
}
# The patterns are matched against a title in lower case and without accents.
_TITLES: dict[Role, str] = {
    "commentary": r"comm?enta(r|ire|ar)|\bcommento\b|komm?enta+r|kommentti|\byorum|(?<!тифло)комм?ент"
    r"|\b(director|cast|crew|writer|producer)s? (and|&|with) (the )?(director|cast|crew|writer|producer)s?\b"
    r"|\b(with|by) (the )?(director|filmmaker|film historian)s?\b"
    r"|コメンタリ|评论|評論|解说|解說|코멘터리",
    "description": r"audio.?des[ck]ri|\bdescri(ption|ptive|bed)|\b(ad|dvs)\b|visually.impaired|horfilm|horfassung"
    r"|bildbeschreibung|audiovision|audiobeschrijving|s[iy]nstolk|syntolk|kuvailutulk|тифлокоммент|аудиодескрип"
    r"|音声ガイド|解説放送|音声解説|口述影像|화면 ?해설",
    "forced": r"\bforce[ds]?\b|\bforcees?\b|forzad|forzat|forcad|erzwungen|geforceerd|wymuszon|tvung"
    r"|\bsigns?\b(?! lang)|\bforeign\b|форсир|надписи|強制|强制|강제",
    "effects": r"\bm ?(&|and|\+) ?e\b|music.{1,5}effects|isolated (score|music)|(music|score|effects) only|karaoke",
    "hearing-impaired": r"\b(sdh|cc|hoh|sme)\b|hearing.impaired|hard.of.hearing|closed.caption|horgeschadigt"
    r"|malentendant|\bsordos\b|non udenti|\bsurdos\b|slechthorend",
    "dub": r"\bdub(s|bed|bing|lado|lagem)?\b|doblaje|doblad[oa]|doublage|doppia|synchronfassung"
    r"|дубляж|дублир|吹き?替|配音|더빙",
    "original": r"\b(original|originale|originalton|originalfassung)\b|оригинал|^(main|programme|program|feature)\b",
}
# A title can name a role in order to deny it, or to say that the full dialogue is there as well.
_DENIAL = re.compile(r"\b(no|non|not|without|ohne|sans|sin|sem|senza|zonder|bez|без)[ -]+(audio[ -])?\w+")
_FULL_DIALOGUE = re.compile(r"\b(full|complete?|complets?|completos?|komplett|dialog(ue)?s?)\b|полные")
_FOREIGN_DIALOGUE = re.compile(r"(foreign|forced) dialog(ue)?s?")
_DESCRIPTION_LANGUAGES = ("qad", "nar")  # the tags that French and British broadcasters give an audio description


def role_of(disposition: Disposition, language: str | None, title: str, is_audio: bool) -> Role | None:
    """Return the track's role, or None if nothing marks it as other than the programme's own sound or words."""
    roles = {role for role, flags in _DISPOSITIONS.items() if disposition & flags} | _roles_in_title(title)
    if language in _DESCRIPTION_LANGUAGES:
        roles.add("description")
    # A forced audio track is only one that players must select, and subtitles have no track of effects.
    roles.discard("forced" if is_audio else "effects")
    return next((role for role in _DISPOSITIONS if role in roles), None)


def _roles_in_title(title: str) -> set[Role]:
    text = _DENIAL.sub(" ", _without_accents(title.casefold()))
    roles = {role for role, pattern in _TITLES.items() if re.search(pattern, text)}
    if _FULL_DIALOGUE.search(_FOREIGN_DIALOGUE.sub(" ", text)):
        roles.discard("forced")
    return roles


def _without_accents(text: str) -> str:
    """Remove the accents of European scripts. Japanese and Korean letters are put together again."""
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))
