"""What SigLIP loses when an ingest on a CPU multiplies in bfloat16, alone and beside vectors made in float32.

DATA holds `clips` and `paired/climate.npz`. The collections and vectors are kept in WORK for the next run.
In the mixed sets, every second clip or film is in bfloat16. Queries are always in float32.
"""

import argparse
import os
import shutil
from pathlib import Path

import numpy as np

from crosscut import Collection, Progress, Recipe
from crosscut.base.vectors import Vectors, unit
from crosscut.domain.settings import SIGLIP
from crosscut.models.encoders.loading import load_description_encoder
from crosscut.models.encoders.precision import CPU_PRECISION
from crossmodal import collection_of, finds_its_twin, folds, joined, passages, taken_apart
from speech import first_hits, lines_of, table

PRECISIONS = ("float32", "bfloat16", "mixed")


def picture_vector_files(collection: Path) -> list[Path]:
    return sorted(collection.glob("analysis/*/visual-*.zip"))


def print_cosines(what: str, exact: Vectors, rounded: Vectors) -> None:
    cosines = np.einsum("ij,ij->i", unit(exact.astype(np.float32)), unit(rounded))
    print(f"\ncosine with float32, {len(cosines):,} {what}: mean {cosines.mean():.5f}, lowest {cosines.min():.5f}")


def make_collections(clips: Path, work: Path) -> None:
    """The clips are decoded once. `train` makes again whichever vectors a copy lacks."""
    exact, rounded, mixed = (work / name for name in PRECISIONS)
    os.environ[CPU_PRECISION] = "float32"
    if not exact.exists():
        Collection(exact, device="cpu").ingest(clips)
    os.environ[CPU_PRECISION] = "bfloat16"
    if not rounded.exists():
        for file in picture_vector_files(shutil.copytree(exact, rounded)):
            file.unlink()
        Collection(rounded, device="cpu").train()
    if not mixed.exists():
        for file in picture_vector_files(shutil.copytree(exact, mixed))[::2]:
            shutil.copy(rounded / file.relative_to(mixed), file)
        Collection(mixed, device="cpu").train()


def search_clips(clips: Path, work: Path) -> None:
    make_collections(clips, work)
    stored = ([np.load(file)["vectors"] for file in picture_vector_files(work / name)] for name in PRECISIONS[:2])
    print_cosines("keyframes", *map(np.concatenate, stored))
    collections, queries = [Collection(work / name) for name in PRECISIONS], lines_of(clips / "queries.jsonl")
    for collection in collections:  # so that a query is encoded only once
        collection.models.encoders = collections[0].models.encoders
    recipes = {"mean over the frames": Recipe(frames="mean"), "best frame": Recipe(frames="best"), "default": Recipe()}
    rows = {name: [first_hits(one, queries, how)[0].mean() for one in collections] for name, how in recipes.items()}
    table(["clips, first hit right (%)", *PRECISIONS], rows)


def link_films(file: Path, work: Path) -> None:
    """This is the second table of crossmodal.py. The file has no frames, so only the words are encoded again."""
    sentences = dict(np.load(file))
    if not (kept := work / "speech_shared.npy").exists():
        os.environ[CPU_PRECISION] = "bfloat16"
        np.save(kept, load_description_encoder(SIGLIP, Progress(), in_bulk=True).encode(sentences["text"].tolist()))
    exact, rounded = sentences["speech_shared"], np.load(kept)
    print_cosines("sentences", exact, rounded)
    is_rounded = np.isin(sentences["video"], np.unique(sentences["video"])[::2])
    rows: dict[str, list[float]] = {"words to pictures": [], "pictures to words": []}
    for vectors in (exact, rounded, np.where(is_rounded[:, None], rounded, exact)):
        found = []
        for whole, held_out in folds(passages(sentences | {"speech_shared": vectors}), 2, seed=0):
            words, pictures = taken_apart(held_out)
            with collection_of(joined(whole, words, pictures)) as collection:
                found.append(finds_its_twin(collection, words, pictures, collection.recipes.get("crossmodal")))
        for row, percent in zip(rows.values(), np.mean(found, axis=0), strict=True):
            row.append(percent / 100)
    table(["climate, R@1 (%) of `crossmodal`", *PRECISIONS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    search_clips(options.data / "clips", options.work)
    link_films(options.data / "paired/climate.npz", options.work)


if __name__ == "__main__":
    main()
