"""What is said against what is shown, on real speech with real pictures, measured through `Collection`.

The file has one row for each spoken sentence, with a frame that was shown meanwhile, and the array `speech_shared`.
A passage is three consecutive rows of one film, averaged. The task is to find each modality from the other.
Prints Markdown tables of R@1 (%), which is the share of passages for which the right one comes first.
"""

import argparse
import math
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from crosscut import Collection, Progress, Recipe, Span
from crosscut.base.downloads import fetch_model
from crosscut.base.vectors import chunks, unit
from crosscut.domain.settings import SIGLIP
from crosscut.models.encoders.loading import load_description_encoder
from crosscut.models.fusion.translation_accuracy import accuracy_of
from crosscut.text.tokens import STOP_WORDS, terms

Data = dict[str, Any]
Scores = Iterator[tuple[str, tuple[float, ...]]]
VECTORS = ("speech", "speech_shared", "visual")
SENTENCES = 3
TRANSLATOR = "google-t5/t5-small"
PAPERS_NETWORK = "the paper's network, without `speech_shared`"


def passages(sentences: Data) -> Data:
    films = (np.flatnonzero(sentences["video"] == film) for film in np.unique(sentences["video"]))
    groups = np.concatenate([rows[: len(rows) // SENTENCES * SENTENCES].reshape(-1, SENTENCES) for rows in films])
    return {
        "video": sentences["video"][groups[:, 0]],
        "start": sentences["start"][groups[:, 0]],
        "end": sentences["end"][groups[:, -1]],
        "text": np.array([" ".join(texts) for texts in sentences["text"][groups]]),
        **{name: unit(unit(sentences[name].astype(np.float32))[groups].mean(axis=1)) for name in VECTORS},
    }


def of_films(data: Data, films: Any) -> Data:
    return {name: values[np.isin(data["video"], films)] for name, values in data.items()}


def folds(data: Data, count: int, seed: int) -> Iterator[tuple[Data, Data]]:
    """Yields the passages to train on, and those of the films that are held out."""
    films = np.random.default_rng(seed).permutation(np.unique(data["video"]))
    for fold in range(count):
        yield of_films(data, np.setdiff1d(films, films[fold::count])), of_films(data, films[fold::count])


def joined(*parts: Data) -> Data:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def taken_apart(data: Data) -> tuple[Data, Data]:
    """Returns each film twice: as a video with only its words, and as one with only its pictures."""
    words = data | {"video": np.char.add("words_", data["video"]), "visual": 0 * data["visual"]}
    silent = {name: np.zeros_like(data[name]) for name in ("speech", "speech_shared", "text")}
    return words, data | silent | {"video": np.char.add("pictures_", data["video"])}


def without_shared(data: Data) -> Data:
    return {name: values for name, values in data.items() if name != "speech_shared"}


def spans_of(data: Data) -> list[Span]:
    return list(map(Span, data["video"].tolist(), data["start"].tolist(), data["end"].tolist()))


@contextmanager
def collection_of(first: Data, later: Data | None = None) -> Iterator[Collection]:
    """A collection whose model is trained on `first`. It takes `later` without learning anything from it."""
    with tempfile.TemporaryDirectory() as folder, Collection(Path(folder, "collection")) as collection:
        for part in filter(None, (first, later)):
            np.savez(file := Path(folder, "features.npz"), **part)
            collection.import_features(file)
        assert collection.models.get().learnt.segments == len(first["video"]), "it trained on the held-out films"
        yield collection


def both_ways(scores: np.ndarray) -> tuple[float, float]:
    """`scores` has a row for each passage's words, and a column for each passage's pictures."""
    accuracy = accuracy_of(scores.T, scores)
    return 100 * accuracy.to_visual, 100 * accuracy.to_speech


def untrained(training: Data, held_out: Data) -> Scores:
    yield "untrained SigLIP 2", both_ways(held_out["speech_shared"] @ held_out["visual"].T)
    said, shown = (unit(held_out[name] - training[name].mean(axis=0)) for name in ("speech_shared", "visual"))
    yield "... with each modality's mean subtracted", both_ways(said @ shown.T)


def translation(sentences: Data, seed: int, options: argparse.Namespace) -> Scores:
    """Five folds. The candidates are the passages of the held-out films."""
    for training, held_out in folds(passages(sentences), 5, seed):
        spans = spans_of(held_out)
        with collection_of(without_shared(training), without_shared(held_out)) as collection:
            recipes = (Recipe(weights={other: 1}, hide=other, missing="expand") for other in ("visual", "speech"))
            yield PAPERS_NETWORK, tuple(finds_itself(collection, spans, recipe) for recipe in recipes)
        yield from untrained(training, held_out)
        with collection_of(training, held_out) as collection:
            space = collection.models.get().space
            speech, visual = space.centre(held_out["speech"], held_out["visual"])
            shared, translator = space.centre_shared(held_out["speech_shared"]), space.alignment.translator
            shown = visual * translator.scales(visual)[:, None]
            yield "... and whitened", both_ways(replace(translator, gain=0).said(speech, shared) @ shown.T)
            yield "... and the BiDNN added", both_ways(translator.said(speech, shared) @ shown.T)
            recipes = (Recipe(weights={"crossmodal": 1}, hide=other) for other in ("visual", "speech"))
            found = tuple(finds_itself(collection, spans, recipe) for recipe in recipes)
            yield "... and hubness subtracted: `crossmodal`", found


def finds_itself(collection: Collection, spans: list[Span], recipe: Recipe) -> float:
    """The spans are ranked as a pool, because only a pool can hold the anchor's own span."""
    ranker = collection.models.ranker()
    return 100 * statistics.fmean(ranker.rank(span, recipe, 1, pool=spans).hits[0].span == span for span in spans)


def linking(sentences: Data, seed: int, options: argparse.Namespace) -> Scores:
    """Half of the films are whole, and the others are taken apart. All are imported together."""
    for whole, held_out in folds(passages(sentences), 2, seed):
        words, pictures = taken_apart(held_out)
        with collection_of(without_shared(joined(whole, words, pictures))) as collection:
            yield f"default, with {PAPERS_NETWORK}", finds_its_twin(collection, words, pictures, Recipe())
        yield from untrained(whole, held_out)
        with collection_of(joined(whole, words, pictures)) as collection:
            weights = collection.registry.usual_weights("anchor", collection.models.get())
            for name, recipe in (
                ("default, without `crossmodal`", Recipe(weights=weights | {"crossmodal": 0})),
                ("default", Recipe()),
                ("`crossmodal`", collection.recipes.get("crossmodal")),
            ):
                yield name, finds_its_twin(collection, words, pictures, recipe)
        with collection_of(joined(words, pictures)) as collection:
            yield "default, with no whole film to learn from", finds_its_twin(collection, words, pictures, Recipe())


def finds_its_twin(collection: Collection, words: Data, pictures: Data, recipe: Recipe) -> tuple[float, ...]:
    def recall(anchors: Data, twins: Data, videos: str) -> float:
        rankings = collection.links(spans_of(anchors), 1, replace(recipe, videos=videos))
        found = [ranking.hits[0].span == twin for ranking, twin in zip(rankings, spans_of(twins), strict=True)]
        return 100 * statistics.fmean(found)

    return recall(words, pictures, "pictures_*"), recall(pictures, words, "words_*")


def keywords(text: str) -> list[str]:
    """The words that are not stop words, as they are written. "dog's" counts as "dog"."""
    words = [term for term in terms(text) if term not in STOP_WORDS]
    return [part for word in words for part in word.split("'") if len(part) > 1 or part == word]


def words(sentences: Data, seed: int, options: argparse.Namespace) -> Scores:
    """The words of Expansion, for the pictures of held-out films. A word is right if the passage really says it."""
    data = passages(sentences)
    having = Counter(word for text in data["text"] for word in set(keywords(text)))
    training, held_out = next(folds(data, 4, seed))
    commonest = [word for word, _ in having.most_common(8)]

    def quality(predicted: list[Any]) -> tuple[float, ...]:
        said = (set(keywords(text)) for text in held_out["text"])
        marked = [(word, word in truth) for some, truth in zip(predicted, said, strict=True) for word in some]
        bits = [math.log2(len(data["text"]) / having[word]) for word, is_right in marked if is_right]
        return 100 * len(bits) / len(marked), statistics.fmean(bits)

    yield "always the commonest words", quality([commonest] * len(held_out["text"]))
    for name, prepare in ((PAPERS_NETWORK, without_shared), ("Expansion", dict)):
        with collection_of(prepare(training), prepare(held_out)) as collection:
            yield name, quality([collection.expand(span).words for span in spans_of(held_out)])


def languages(sentences: Data, seed: int, options: argparse.Namespace) -> Scores:
    """The first films are taken apart, in English and in German. The text tower also stands in for `speech`."""
    films = np.unique(sentences["video"])
    english = of_films(sentences, films[: options.german_films])
    if not options.german.exists():
        np.savez(options.german, **in_german(english["text"].tolist()))
    others = passages(of_films(sentences, films[options.german_films :]))
    others["speech"] = others["speech_shared"]
    for language, spoken in (("English", english), ("German", english | dict(np.load(options.german)))):
        data = passages(spoken | {"speech": spoken["speech_shared"]})
        yield f"{language}: untrained SigLIP 2", both_ways(data["speech_shared"] @ data["visual"].T)
        words, pictures = taken_apart(data)
        for company, parts in (("alone", ()), ("among whole English films", (others,))):
            with collection_of(joined(words, pictures, *parts)) as collection:
                found = finds_its_twin(collection, words, pictures, collection.recipes.get("crossmodal"))
            yield f"{language}: `crossmodal`, {company}", found


def in_german(texts: list[str]) -> Data:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    folder = fetch_model(TRANSLATOR, Progress())
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
    order, german = np.argsort(list(map(len, texts))), [""] * len(texts)
    for batch in (order[rows] for rows in chunks(len(texts), 32)):
        prompts = [f"translate English to German: {texts[row]}" for row in batch]
        inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        outputs = model.generate(**inputs, max_new_tokens=2 * inputs["input_ids"].shape[1])
        for row, text in zip(batch, tokenizer.batch_decode(outputs, skip_special_tokens=True), strict=True):
            german[row] = text
    return {"text": np.array(german), "speech_shared": load_description_encoder(SIGLIP, Progress()).encode(german)}


WAYS = ("words to pictures", "pictures to words")
PARTS = {
    "translation": (translation, WAYS),
    "linking": (linking, WAYS),
    "words": (words, ("right (%)", "bits in a right word")),
    "languages": (languages, WAYS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a features file of sentences, with `speech_shared`")
    parser.add_argument("--part", choices=PARTS, action="append", help="all of them by default")
    parser.add_argument("--seeds", type=int, default=1, help="each deals the films into other folds")
    parser.add_argument("--german", type=Path, default=Path("german.npz"), help="where the translations are kept")
    parser.add_argument("--german-films", type=int, default=16)
    options = parser.parse_args()
    sentences = dict(np.load(options.file))
    for part in options.part or PARTS:
        (measure, columns), scores = PARTS[part], defaultdict(list)
        for seed in range(options.seeds):
            for method, values in measure(sentences, seed, options):
                scores[method].append(values)
        print(f"| {part} | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
        for method, values in scores.items():
            print(f"| {method} | {' | '.join(f'{mean:.1f}' for mean in np.mean(values, axis=0))} |")
        print(flush=True)


if __name__ == "__main__":
    main()
