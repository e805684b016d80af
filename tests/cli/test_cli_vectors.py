"""`fuse`, and the files of vectors that it and `import features` read."""

import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut import CrosscutError
from crosscut.base import limits
from crosscut.formats.backup import read_backup
from crosscut.formats.features import read_features
from crosscut.formats.recipes import parse_recipe
from crosscut.formats.vector_files import read_vector_file
from material import ROOT, save_features, topical

QUICK = ("--hidden", 48, "--central", 16, "--rate", 0.003)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors") / "file"


@pytest.fixture
def libsvm(tmp_path):
    arrays = topical(gaps=True)
    rows = zip(arrays["video"], np.hstack([arrays["speech"], arrays["visual"]]), strict=True)
    lines = [" ".join([video[1], *(f"{i}:{x}" for i, x in enumerate(row, 1) if x)]) for video, row in rows]
    (tmp_path / "in.svm").write_text("\n".join(lines))
    return tmp_path / "in.svm"


def test_fuse_keeps_labels_finds_topics_and_a_saved_model_gives_the_same(cli, libsvm, tmp_path):
    out, again, model = tmp_path / "out.svm", tmp_path / "again.npz", tmp_path / "model"
    cli("fuse", libsvm, out, "--split", 24, "--save", model, *QUICK)
    cli("fuse", libsvm, again, "--load", model)
    written, arrays = read_vector_file(out, 16, None), np.load(again)
    labels, embedding = arrays["label"], arrays["embedding"]
    assert labels.tolist() == written.carried["label"].tolist() == [name[1] for name in topical()["video"]]
    assert np.array_equal(np.hstack([written.speech, written.visual]), embedding) and embedding.shape == (300, 32)
    assert (labels[(embedding @ embedding.T - 2 * np.eye(300)).argmax(axis=1)] == labels).mean() > 0.9


def test_fuse_fills_in_what_is_missing_and_leaves_the_rest(cli, tmp_path):
    whole, gaps = topical(), topical(gaps=True)
    cli("fuse", save_features(tmp_path / "in.npz", gaps), tmp_path / "out.npz", "--expand", *QUICK)
    filled, missing = np.load(tmp_path / "out.npz")["speech"], ~gaps["speech"].any(axis=1)
    assert np.array_equal(filled[~missing], gaps["speech"][~missing])
    truth = whole["speech"] / np.linalg.norm(whole["speech"], axis=1, keepdims=True)
    errors = [np.linalg.norm(guess - truth[missing], axis=1).mean() for guess in (filled[missing], truth.mean(axis=0))]
    assert errors[0] < 0.8 * errors[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 1:1 2:1\n1 1:x\n", "line 2"),
        ("1 1:1 2:nan\n", "out of range"),
        ("1 1:1 999999999999:1\n", "out of range"),
        ("1 1:1\n", "leaves none"),
        ("", "no line"),
        ("1 1:1 2:1\n", "cannot train"),
    ],
)
def test_a_bad_libsvm_file_is_refused_and_the_output_is_left_alone(cli, tmp_path, text, cause):
    (tmp_path / "in").write_text(text)
    (tmp_path / "out").write_text("earlier")
    assert cause in cli("fuse", tmp_path / "in", tmp_path / "out", "--split", 1, status=2).err
    assert (tmp_path / "out").read_text() == "earlier"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"speech": np.full((6, 3), np.nan)}, "speech[0] holds NaN"),
        ({"visual": np.ones((5, 3))}, "differ in length"),
        ({"visual": np.ones(6)}, "rows and columns"),
        ({"video": np.array([{}] * 6)}, "Python objects"),
        ({"end": np.zeros(6)}, "row 0: a span must"),
        ({"start": np.zeros(6), "end": np.ones(6)}, "is also row 0"),
        ({"end": np.full(6, 30_000_000)}, "times are seconds"),
    ],
)
def test_a_bad_features_file_is_refused_before_a_collection_is_made(cli, tmp_path, change, cause):
    file = save_features(tmp_path / "f.npz", topical(videos=2) | change)
    assert cause in cli("import", "features", file, "-c", tmp_path / "new", status=2).err
    assert not (tmp_path / "new").exists()


def test_too_many_rows_are_refused_from_the_header_alone(tmp_path):
    header = io.BytesIO()
    shape = (limits.MAX_FEATURE_ROWS + 1,)
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    with zipfile.ZipFile(tmp_path / "f.npz", "w") as archive:
        for name in ("video", "start", "end", "speech", "visual"):
            archive.writestr(f"{name}.npy", header.getvalue())
    with pytest.raises(CrosscutError, match="past the limit of 5,000,000"):
        read_features(tmp_path / "f.npz")


def packed():
    np.savez(buffer := io.BytesIO(), **topical(videos=1, each=2))
    return buffer.getvalue()


READERS = {
    "features": (packed(), read_features),
    "libsvm": (b"1 1:0.5 3:1e-3 # one\n-1 qid:4 2:7\n", lambda path: read_vector_file(path, 1, None)),
    "judgments": ((ROOT / "tests/fixtures/format1.json").read_bytes(), read_backup),
    "recipe": (
        b'name = "a"\nper_video = 2\nhide = "speech"\n[weights]\nspeech = 1.5\n',
        lambda path: parse_recipe(path.read_bytes().decode(errors="replace"), "a"),
    ),
}


@pytest.mark.parametrize("kind", READERS)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3)), min_size=1, max_size=3))
def test_a_mangled_file_ends_in_a_result_or_our_own_error(file, kind, edits):
    data, read = READERS[kind]
    for share, length, inserted in edits:
        at = int(share * len(data))
        data = data[:at] + (inserted.ljust(length)[:length] if kind == "features" else inserted) + data[at + length :]
    file.write_bytes(data)
    try:
        assert read(file)
    except CrosscutError as error:
        assert "\n" not in str(error)
