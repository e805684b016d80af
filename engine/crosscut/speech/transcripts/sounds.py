"""Removes descriptions of sound, such as "[applause]", from speech. In case of doubt, the words are kept."""

import re
from collections.abc import Iterable

from crosscut.speech.transcripts.markup import join_text


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# In brackets, these words describe a sound even in the middle of a sentence.
_CERTAIN_SOUNDS = _word_set("""
    applause applauding applauds beep beeping beeps blank_audio cheering chuckle chuckles chuckling clapping
    cough coughing coughs crosstalk exhales gasp gasping gasps giggles giggling groaning groans grunting
    grunts inaudible indiscernible indistinct inhales laugh laughing laughs laughter scoffs sigh sighing sighs
    sneezes sniffles sniffs sobbing sobs unintelligible
    applaus applausi applaudissements aplausos gelach gelächter lachen lacht onverstaanbaar rire rires risas
    risate risos unverständlich аплодисменты смех 拍手 笑 笑い 掌声 掌聲 笑声 笑聲 박수 웃음 تصفيق ضحك
""")
# These words may describe a sound, but could also be said, as in "my first love (music) came back".
_POSSIBLE_SOUNDS = _CERTAIN_SOUNDS | _word_set("""
    banging barking barks breath breathing buzzes buzzing chatter chattering cheers chimes chirping clicking
    clicks closes creaking creaks crying explosion footsteps gunfire gunshot gunshots honking honks humming
    instrumental knocking mumbles mumbling murmuring music noise noises opens panting pause playing plays
    ringing rings rumbling rustling screaming screams shouting shouts silence singing sings siren sirens slams
    sound sounds speaking static throat thud thunder ticking typing wailing whispering whispers whistling
    musica música musik musique muziek muzyka müzik музыка 音楽 音乐 音樂 음악 موسيقى
""")
# These words show that somebody is speaking, since a description has no speaker, listener or claim in it.
_SPEECH_WORDS = _word_set("i we you it my our your me us that this is was are were not like the or no for")
_MAX_DESCRIPTION_WORDS = 5

_BRACKETED = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|【[^【】]*】|\*[^*]*\*")
_MUSIC_NOTES = re.compile("[♩♪♫♬🎵🎶]")
_WORD = re.compile(r"[\w/]+")


def speech(lines: Iterable[str]) -> str:
    """Return what is said in one cue, given its lines without markup."""
    lines = list(lines)
    if len(lines) > 1 and not _without_sounds(join_text(lines)):  # a description can run over several lines
        return ""
    return join_text(_without_sounds(line) for line in lines)


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _without_sounds(line: str) -> str:
    line = _MUSIC_NOTES.sub(" ", line)
    is_alone = not has_words(_BRACKETED.sub("", line))
    line = _BRACKETED.sub(lambda group: " " if _is_sound(group[0], is_alone) else group[0], line)
    return " ".join(line.split()) if has_words(line) else ""


def _is_sound(group: str, is_alone: bool) -> bool:
    """Return whether text in brackets describes a sound.

    `is_alone` means that its line has no words outside brackets.
    """
    inside = group[1:-1].strip()
    if inside.startswith("/"):  # a closing tag such as [/laughs] is kept
        return False
    is_square = group[0] == "["
    if is_square and is_alone:
        return True
    words = _WORD.findall(inside.casefold())
    if not 0 < len(words) <= _MAX_DESCRIPTION_WORDS or _SPEECH_WORDS.intersection(words):
        return False
    if is_square:
        is_bleep = words == ["__"]  # YouTube writes a bleeped word as [ __ ]
        return is_bleep or words[0] in _CERTAIN_SOUNDS or words[-1] in _POSSIBLE_SOUNDS
    if is_alone:
        return words[0] in _POSSIBLE_SOUNDS or words[-1] in _POSSIBLE_SOUNDS
    return len(words) <= 2 and words[-1] in _CERTAIN_SOUNDS
