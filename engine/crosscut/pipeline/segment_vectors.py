"""Takes the vectors of many segments from their encoders' to those of a shard, a chunk of rows at a time."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from crosscut.base.row_files import RowFile, Scratch
from crosscut.base.vectors import chunks, present_rows
from crosscut.models.fusion.smoothing import VideoHashes
from crosscut.models.fusion.space import Pooled, Space
from crosscut.store.shard import SEGMENT_MATRICES, ShardVectors


class PooledFiles(NamedTuple):
    """The matrices of `Pooled`, in files."""

    speech: RowFile
    visual: RowFile
    shared: RowFile

    @classmethod
    def of(cls, parts: Iterable[Pooled], scratch: Scratch) -> "PooledFiles":
        files = cls(scratch.matrix(), scratch.matrix(), scratch.matrix())
        for part in parts:
            for file, vectors in zip(files, part, strict=True):
                file.append(vectors)
        return files

    def take(self, rows: slice) -> Pooled:
        return Pooled(self.speech[rows], self.visual[rows], self.shared[rows])

    def close(self) -> None:
        for file in self:
            file.close()


def centre_all(space: Space, pooled: PooledFiles, scratch: Scratch) -> PooledFiles:
    """It closes `pooled`, to give back its room on the disk."""
    centred = PooledFiles.of((space.centred(pooled.take(rows)) for rows in chunks(len(pooled.speech))), scratch)
    pooled.close()
    return centred


def embed_all(space: Space, centred: PooledFiles, owners: VideoHashes, scratch: Scratch) -> ShardVectors:
    """Does what `Space.embed` does. Smoothing comes last, since it chooses its method by the number of rows."""
    files, unsmoothed = {name: scratch.matrix() for name in SEGMENT_MATRICES}, replace(space, smoother=None)
    for rows in chunks(len(owners)):
        embedded = unsmoothed.embed(*centred.take(rows), owners[rows])
        for name, file in files.items():
            file.append(getattr(embedded, name))
    vectors = ShardVectors(files, present_rows(centred.speech), present_rows(centred.visual))
    return vectors.with_matrix("smoothed", space.smoother.smooth(files["fused"], owners)) if space.smoother else vectors
