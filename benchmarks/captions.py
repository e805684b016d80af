"""The attention captioner's BLEU on held-out pictures.

A fifth of the pictures is held out. Each becomes a still video, which Crosscut ingests and captions. Their own captions
are the references. The folder `videos` that it leaves is the data for studies/caption-boost.toml.
"""

import argparse
import json
import math
from collections import Counter, defaultdict
from pathlib import Path

import av
import numpy as np

from crosscut import Collection
from crosscut.formats.caption_files import read_captions
from crosscut.models.encoders.loading import open_picture
from crosscut.text.tokens import terms
from crosscut_cli.main import run


def bleu(sentences: list[str], references: list[list[str]]) -> list[float]:
    """Corpus BLEU-1 to BLEU-4 (Papineni and others, 2002), with the closest reference's length."""

    def grams(text: str, n: int) -> Counter[tuple[str, ...]]:
        words = terms(text)
        return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))

    matched, total, wanted = np.zeros(4), np.zeros(4), 0
    for sentence, theirs in zip(sentences, references, strict=True):
        wanted += min((len(terms(one)) for one in theirs), key=lambda n: (abs(n - len(terms(sentence))), n))
        for n in range(4):
            most: Counter[tuple[str, ...]] = Counter()
            for one in theirs:
                most |= grams(one, n + 1)
            matched[n] += (grams(sentence, n + 1) & most).total()
            total[n] += grams(sentence, n + 1).total()
    brevity = min(1.0, math.exp(1 - wanted / total[0]))
    return [100 * brevity * float(np.prod(matched[:n] / np.maximum(total[:n], 1))) ** (1 / n) for n in range(1, 5)]


def write_still(picture: Path, video: Path) -> None:
    image = open_picture(picture)
    with av.open(video, "w") as container:
        stream = container.add_stream("ffv1", rate=1, width=image.width, height=image.height, pix_fmt="bgr0")
        for frame in (av.VideoFrame.from_image(image), av.VideoFrame.from_image(image), None):
            container.mux(stream.encode(frame))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", type=Path, help="a captions file beside its pictures")
    parser.add_argument("folder", type=Path, help="where the model, the videos and the collection are kept")
    parser.add_argument("--backbone", default="resnet50:timm/resnet50.a1_in1k")
    parser.add_argument("--hidden", default="256")
    parser.add_argument("--rate", default="0.001")
    options = parser.parse_args()
    described = defaultdict(list)
    for line in read_captions(options.captions):
        described[options.captions.parent.absolute() / line.name].append(line.text)
    test = {path: described.pop(path) for path in list(described)[::5]}

    folder, videos = options.folder, options.folder / "videos"
    videos.mkdir(parents=True, exist_ok=True)
    captioner = videos / "captioner.safetensors"
    lines = (json.dumps({"image": str(path), "captions": texts}) + "\n" for path, texts in described.items())
    (folder / "train.jsonl").write_text("".join(lines))
    settings = ["--backbone", options.backbone, "--hidden", options.hidden, "--rate", options.rate]
    command = ["train-captioner", str(folder / "train.jsonl"), "-o", str(captioner), *settings]
    if not captioner.exists() and run(command):
        raise SystemExit(2)
    for path in test:
        write_still(path, videos / f"{path.stem}.mkv")
    clips = ({"video": path.stem, "split": "test", "captions": texts} for path, texts in test.items())
    (videos / "test-captions.jsonl").write_text("".join(json.dumps(clip) + "\n" for clip in clips))
    collection = Collection(folder / "collection")
    collection.ingest(videos)
    collection.caption(captioner=captioner)
    generated = {caption.span.video: caption.text for caption in collection.captions()}

    references, training = list(test.values()), list(described.values())
    candidates = Counter(" ".join(terms(texts[0])) for texts in training)
    candidates.update(generated.values())
    sample = training[::8]
    fixed = max((text for text, _ in candidates.most_common(150)), key=lambda t: bleu([t] * len(sample), sample)[3])
    print(f"| {len(test)} held-out pictures | BLEU-1 | BLEU-2 | BLEU-3 | BLEU-4 |\n|---|---|---|---|---|")
    ours = [generated[path.stem] for path in test]
    for name, sentences in (("attention captioner", ours), (f'always "{fixed}"', [fixed] * len(test))):
        print(f"| {name} | {' | '.join(f'{score:.1f}' for score in bleu(sentences, references))} |")


if __name__ == "__main__":
    main()
