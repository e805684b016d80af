"""Encodes a stream of picture files, decoding on several threads so that the GPUs do not wait."""

import io
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

from PIL import Image

from crosscut.base.devices import cores
from crosscut.base.progress import Progress
from crosscut.base.vectors import Vectors
from crosscut.models.encoders.protocols import PictureEncoder

_CPU_BATCH = 8
_GPU_BATCH = 128
_MOST_THREADS = 8


def encode_files(
    files: Iterator[bytes], encoders: Sequence[PictureEncoder], on_gpu: bool, progress: Progress
) -> Generator[Vectors, None, None]:
    """Yields each file's vector, in order. There is one encoder for each device."""
    size = _GPU_BATCH if on_gpu else _CPU_BATCH
    threads = max(2 * len(encoders), min(cores(), _MOST_THREADS)) if on_gpu else 1
    batches = iter(lambda: list(islice(files, size)), [])
    with ThreadPoolExecutor(threads) as pool:
        jobs = (pool.submit(_encode, encoder, batch) for encoder, batch in zip(cycle(encoders), batches))
        under_way, done = deque(islice(jobs, threads)), 0
        while under_way:
            progress.advance_to(done)
            vectors = under_way.popleft().result()
            under_way.extend(islice(jobs, 1))
            done += len(vectors)
            yield from vectors


def _encode(encoder: PictureEncoder, batch: list[bytes]) -> Vectors:
    return encoder.encode([Image.open(io.BytesIO(data)).convert("RGB") for data in batch])
