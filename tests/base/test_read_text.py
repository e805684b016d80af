import pytest

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.text_files import read_text

RUSSIAN = "Ледники тают быстрее, чем мы думали, и уровень моря растёт каждый год.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "utf-8"),
        (RUSSIAN, "utf-8-sig"),
        (RUSSIAN, "utf-16"),
        (RUSSIAN, "cp1251"),
        ("It’s déjà vu, “très” élégant.\n", "cp1252"),
        ("It’s déjà vu, “très” élégant.\n", "utf-16-le"),
        ("氷河は私たちが思っていたよりも速く溶けています。\n" * 20, "shift_jis"),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_encodings(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_an_accent_after_a_long_ascii_opening(tmp_path, encoding):
    text = "plain words come first\n" * 12_000 + "It’s déjà vu, “très” élégant.\n"
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a").endswith(text[-40:])


@pytest.mark.parametrize(
    ("ending", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        ("Lodowce topnieją szybciej, niż myśleliśmy, a poziom mórz rośnie każdego roku.\n", "cp1250"),
        ("氷河は私たちが思っていたよりも速く溶けています。\n" * 3, "shift_jis"),
        ("あいうえおかきくけこさしすせそたちつてとなにぬねの" * 3 + "あ\n", "utf-16"),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_a_code_page_after_a_long_ascii_opening(tmp_path, ending, encoding):
    (tmp_path / "a").write_bytes(("plain words come first\n" * 20_000 + ending).encode(encoding))
    assert read_text(tmp_path / "a").endswith(ending)


def test_line_ends_and_marks(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffa\r\nb\rc\r\r\n\ufeffd\n".encode())
    assert read_text(tmp_path / "a") == "a\nb\nc\nd\n"


def test_an_empty_file(tmp_path):
    (tmp_path / "a").touch()
    assert read_text(tmp_path / "a") == ""


def test_refusals(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(limits.MAX_TEXT_BYTES + 1)
    (tmp_path / "picture").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    reasons = {"large": "limit of 128 MiB", "picture": "not a text file", "gone": "No such", ".": "directory"}
    for name, reason in reasons.items():
        with pytest.raises(CrosscutError, match=reason):
            read_text(tmp_path / name)


@pytest.mark.parametrize(("encoding", "named"), [("cp1251", "Windows-1251"), ("utf-8", None), ("utf-16", None)])
def test_inspect_names_an_encoding_that_is_not_unicode(cli, tmp_path, encoding, named):
    (tmp_path / "a.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,000\n{RUSSIAN}", encoding=encoding)
    assert cli("inspect", tmp_path / "a.srt", "--json")["encoding"] == named
    assert ("read as Windows-1251" in cli("inspect", tmp_path / "a.srt").out) == bool(named)
