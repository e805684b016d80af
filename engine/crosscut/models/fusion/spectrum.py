"""Finds the directions in which vectors vary, so that the few that dominate every cosine can be scaled down."""

from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Vectors

_NEGLIGIBLE = 1e-5  # of the largest variance; a direction with less is rounding noise


@dataclass(frozen=True)
class Spectrum:
    """The principal `directions` of some rows, as columns, with the greatest variance first.

    `variances` are relative: over all the dimensions, their mean is 1. Directions with no variance are left out.
    """

    directions: Vectors
    variances: Vectors

    @classmethod
    def of(cls, rows: Vectors) -> "Spectrum":
        count, dimensions = rows.shape
        # With few rows, their products with each other have the same eigenvalues and are much quicker to decompose.
        values, vectors = np.linalg.eigh(rows @ rows.T if count < dimensions else rows.T @ rows)
        kept = np.flatnonzero(values > _NEGLIGIBLE * values.max(initial=0))[::-1]
        values, vectors = values[kept], vectors[:, kept]
        directions = rows.T @ vectors / np.sqrt(values) if count < dimensions else vectors
        return cls(directions, values * (dimensions / values.sum()) if len(values) else values)

    def whitening(self, shrinkage: float) -> Vectors:
        """Returns the symmetric matrix that scales each direction by `(1 + variance / shrinkage) ** -0.5`.

        Directions with much less variance than `shrinkage` stay as they are, and so do those that no row had.
        """
        removed = 1 - (1 + self.variances / shrinkage) ** -0.5
        return (np.eye(len(self.directions)) - self.directions * removed @ self.directions.T).astype(np.float32)

    def whitened_basis(self, shrinkage: float) -> Vectors:
        """Returns the same scaling as a map into the principal directions alone."""
        return np.asarray(self.directions * (1 + self.variances / shrinkage) ** -0.5, np.float32)
