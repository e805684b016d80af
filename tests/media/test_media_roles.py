import pytest
from av.stream import Disposition

from crosscut.media.roles import role_of

TITLES = {
    "commentary": [
        "Director's Commentary", "Audiokommentar", "Commentaire audio", "Comentário do diretor", "Commento del regista",
        "Комментарии режиссёра", "オーディオコメンタリー", "Commentary (SDH)", "Original commentary",
        "Director and cast", "With the director",
    ],
    "description": ["Audio Description", "English AD", "Audiodescripción", "Hörfilm", "Тифлокомментарий", "音声ガイド"],
    "forced": ["Forced", "Signs & Songs", "Français (forcés)", "Forzados", "Foreign dialogue only"],
    "hearing-impaired": ["English [SDH]", "Deutsch für Hörgeschädigte"],
    "original": ["Original", "Main", "Programme mix"],
    "dub": ["English dub", "Doblaje latino", "吹き替え"],
    None: ["", "Stereo", "Adam", "Dublin interview", "No commentary", "Non-forced", "Full + signs", "Designs",
           "Director's cut"],
}  # fmt: skip


@pytest.mark.parametrize(("role", "title"), [(role, title) for role, titles in TITLES.items() for title in titles])
def test_a_title_tells_the_role(role, title):
    assert role_of(Disposition.default, "eng", title, is_audio=False) == role


def test_a_disposition_or_a_language_tag_tells_the_role():
    assert role_of(Disposition.comment, None, "", is_audio=True) == "commentary"
    assert role_of(Disposition.visual_impaired | Disposition.original, None, "", is_audio=True) == "description"
    assert role_of(Disposition.default, "qad", "", is_audio=True) == "description"
    assert role_of(Disposition.forced, None, "", is_audio=True) is None
    assert role_of(Disposition.default, None, "M&E", is_audio=True) == "effects"
