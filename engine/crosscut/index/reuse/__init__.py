"""Finds the same footage in two places. `points` proposes through `graph`, `alignment` verifies, and `matching` joins them."""
