import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut.base import packed
from crosscut.base.packed import PackedMatrix, pack
from crosscut.base.vectors import highest, unit


def vectors(count, width, seed=0):
    rows = unit(np.random.default_rng(seed).standard_normal((count, width), np.float32))
    rows[::7] = 0
    return rows


@pytest.mark.parametrize(("bits", "room", "error"), [(16, 0.51, 1e-5), (8, 0.26, 2e-3)])
def test_packed_rows_take_less_room_and_give_nearly_the_same_products(bits, room, error):
    rows, queries = vectors(500, 768), vectors(3, 768, seed=1)[1:]
    matrix = PackedMatrix(stored := pack(rows, bits))
    assert stored.nbytes < room * rows.nbytes and matrix.shape == rows.shape
    np.testing.assert_allclose(matrix.dot(queries), rows @ queries.T, atol=error)
    np.testing.assert_allclose(matrix[3:40], rows[3:40], atol=error)
    assert not matrix[np.arange(0, 500, 7)].any()  # a missing modality stays missing


@pytest.mark.parametrize("width", [0, 3, 63])
def test_narrow_rows_are_kept_exactly(width):
    rows = vectors(20, width)
    assert np.array_equal(PackedMatrix(pack(rows, 8))[:], rows)


@pytest.mark.parametrize("bits", [8, 16, None])
def test_a_scan_in_threads_and_parts_agrees_with_taking_the_rows(monkeypatch, bits):
    monkeypatch.setattr(packed, "_AT_ONCE", 7)
    monkeypatch.setattr(packed, "_FOR_A_THREAD", 30)
    rows, queries, some = vectors(200, 64), vectors(3, 64, seed=1), np.random.default_rng(0).integers(200, size=95)
    matrix = PackedMatrix(pack(rows, bits) if bits else rows)
    np.testing.assert_allclose(matrix.dot(queries), matrix[:] @ queries.T, atol=1e-6)
    np.testing.assert_allclose(matrix.dot(queries, some), matrix[some] @ queries.T, atol=1e-6)
    assert matrix.dot(queries, some[:0]).shape == (0, 3)


@given(st.integers(64, 1200), st.integers(1, 70), st.sampled_from([0, 1e-9, 1, 300]), st.booleans())
def test_bytes_are_multiplied_as_exactly_as_floats(width, count, length, has_only_extremes):
    rows, queries = vectors(count + 1, width)[1:], vectors(3, width, seed=1)[1:]
    if has_only_extremes:  # some processors' instructions for bytes saturate
        rows = queries = unit(np.sign(rows))
    matrix, queries = PackedMatrix(pack(rows, 8)), np.float32(length) * queries
    np.testing.assert_allclose(matrix.dot(queries), matrix[:].astype(float) @ queries.T, atol=1e-6 * length)


@given(st.integers(0, 3000), st.integers(1, 12), st.integers(1, 2000), st.sampled_from([-np.inf, 0]))
def test_the_highest_scores_are_those_that_sorting_finds(length, count, distinct, above):
    scores = (np.random.default_rng(length).integers(distinct, size=length) - distinct // 2).astype(np.float32)
    expected = sorted(scores[scores > above], reverse=True)[:count]
    found = highest(scores, count, above)
    assert sorted(scores[found], reverse=True) == expected and len(set(found)) == len(found)
