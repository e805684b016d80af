"""Ingest against the straightforward pipeline with the same models, each in a process of its own.

The baseline decodes every frame, encodes one every 5 s, and runs Whisper through transformers. Its segments are
30 s windows, which Crosscut then links. A video's group is its name up to the first underscore.
"""

import argparse
import functools
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from measuring import cost_of, heading, row


def ours(videos: Path, folder: Path) -> dict[str, float]:
    began, spans = time.perf_counter(), []

    def timed(owner: Any, name: str) -> None:
        @functools.wraps(inner := getattr(owner, name))
        def wrapper(*arguments: Any, **options: Any) -> Any:
            start = time.perf_counter()
            result = inner(*arguments, **options)
            spans.append((start, time.perf_counter()))
            return result

        setattr(owner, name, wrapper)

    from crosscut import Collection
    from crosscut.models.encoders.batching import Batcher
    from crosscut.models.fusion import training
    from crosscut.speech import vad
    from crosscut.speech.intervals import merged, total
    from crosscut.speech.recogniser import Recogniser

    timed(vad, "_silero")
    timed(Recogniser, "languages")
    timed(Recogniser, "recognise")
    timed(Batcher, "__call__")
    timed(training, "train_network")
    (collection := Collection(folder)).ingest(videos)
    model = collection.models.get()
    words = sum(model.entry(name).words for name in model.names)
    return {"words": words, "in models": total(merged(spans)) / (time.perf_counter() - began)}


def baseline(videos: Path, folder: Path) -> dict[str, float]:
    import av
    import numpy as np
    from transformers import pipeline

    from crosscut import Collection, Progress
    from crosscut.base.devices import resolve_device
    from crosscut.base.downloads import fetch_model
    from crosscut.domain.settings import SIGLIP
    from crosscut.models.encoders.loading import load_picture_encoder, load_text_encoder
    from crosscut.models.encoders.names import ENGLISH
    from crosscut.speech.recogniser import CPU_RECOGNISER, GPU_RECOGNISER

    device, rows, words = resolve_device("auto"), [], 0
    model = fetch_model(CPU_RECOGNISER if device == "cpu" else GPU_RECOGNISER, Progress())
    whisper = pipeline("automatic-speech-recognition", str(model), device=device)
    pictures, sentences = (
        load_picture_encoder(SIGLIP, device, Progress()),
        load_text_encoder(ENGLISH, device, Progress()),
    )
    for path in sorted(videos.glob("*.mp4")):
        with av.open(path) as container:
            vectors, sound, resampler = [], [], av.AudioResampler("flt", "mono", 16_000)
            for frame in container.decode(video=0, audio=0):
                if isinstance(frame, av.AudioFrame):
                    sound += [part.to_ndarray()[0] for part in resampler.resample(frame)]
                elif frame.time >= 5 * len(vectors):
                    vectors.append(pictures.encode([frame.to_image()])[0])
        chunks = whisper(np.concatenate(sound), return_timestamps=True)["chunks"]
        words += sum(len(chunk["text"].split()) for chunk in chunks)
        for start in range(0, 5 * len(vectors), 30):
            text = "".join(chunk["text"] for chunk in chunks if start <= chunk["timestamp"][0] < start + 30)
            speech, visual = (
                sentences.encode([text])[0] * bool(text),
                np.mean(vectors[start // 5 : start // 5 + 6], axis=0),
            )
            rows.append({"video": path.stem, "start": start, "end": start + 30, "speech": speech, "visual": visual})
    np.savez(file := folder.with_suffix(".npz"), **{name: [one[name] for one in rows] for name in rows[0]})
    Collection(folder).import_features(file)
    return {"words": words}


def in_group(folder: Path) -> float:
    from crosscut import Collection

    anchors = (collection := Collection(folder)).queries.segment_anchors()
    pairs = zip(anchors, collection.links(anchors, 1), strict=True)
    return 100 * sum(a.span.video.split("_")[0] == r.hits[0].span.video.split("_")[0] for a, r in pairs) / len(anchors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of MP4 files with speech")
    parser.add_argument("--only", choices=["ours", "baseline"], help="run one side, into --work")
    parser.add_argument("--work", type=Path, help="a new folder in which to keep both collections")
    options = parser.parse_args()
    if options.only:
        facts = globals()[options.only](options.videos, options.work / options.only)
        (options.work / f"{options.only}.json").write_text(json.dumps(facts))
        return
    with tempfile.TemporaryDirectory() as scratch:
        (work := options.work or Path(scratch)).mkdir(exist_ok=True)
        sides, command = ("ours", "baseline"), [sys.executable, __file__, str(options.videos), "--work", str(work)]
        seconds = [cost_of([*command, "--only", side]).seconds for side in sides]
        facts = [json.loads((work / f"{side}.json").read_text()) for side in sides]
        heading()
        row(f"ingest, {facts[0]['in models']:.0%} of it inside a model", *seconds, "s", "the straightforward pipeline")
        row("words", *(one["words"] for one in facts), "words", "the same")
        row("first links in their group", *(in_group(work / side) for side in sides), "%", "the same")


if __name__ == "__main__":
    main()
