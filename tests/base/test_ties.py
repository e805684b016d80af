"""Copies of a frame or a segment tie, and the earliest wins, however the processor rounds their scores."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crosscut.base.vectors import best_first, earliest_best
from crosscut.ranking.scoring import summed

# Some of these lie half way between two printed scores, where rounding to six decimals would part two copies.
SCORES = st.lists(st.sampled_from([-0.25, 0.0999995, 0.11, 0.1597505, 0.9000005]), min_size=1, max_size=30)


@given(SCORES, st.integers(0, 2**32 - 1), st.integers(1, 40))
def test_the_order_of_copies_does_not_depend_on_rounding(exact, seed, count):
    errors = np.random.default_rng(seed).uniform(-2e-7, 2e-7, len(exact))
    computed = (np.array(exact) + errors).astype(np.float32)
    expected = sorted(range(len(exact)), key=lambda position: -exact[position])
    for scores in (computed, summed({"channel": computed})):
        assert best_first(scores, count).tolist() == expected[:count]
        assert earliest_best(scores) == expected[0]
