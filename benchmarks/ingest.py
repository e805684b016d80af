"""A default `crosscut ingest` against the straightforward pipeline with the same models, each in its own process.

The baseline decodes every frame, encodes one every 5 s in float32, and runs Whisper through transformers. Its segments
are 30 s windows, which Crosscut then links. It has none of Crosscut's other stages, such as finding shots, timing words
and encoding speech in the pictures' space. A video's group is its name up to the first underscore.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measuring import cost_of, crosscut, heading, row


def baseline(videos: Path, folder: Path) -> int:
    """Returns the number of words that it heard."""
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
    return words


def in_group(folder: Path) -> float:
    from crosscut import Collection

    anchors = (collection := Collection(folder)).queries.segment_anchors()
    pairs = zip(anchors, collection.links(anchors, 1), strict=True)
    return 100 * sum(a.span.video.split("_")[0] == r.hits[0].span.video.split("_")[0] for a, r in pairs) / len(anchors)


def words_in(folder: Path) -> int:
    from crosscut import Collection

    model = Collection(folder).models.get()
    return sum(model.entry(name).words for name in model.names)


def linked_clips(videos: Path, count: int | None, folder: Path) -> Path:
    """Fills a new folder with links to `count` of the videos, spread evenly over their names, or to all of them."""
    paths = sorted(videos.resolve().glob("*.mp4"))
    count = min(count or len(paths), len(paths))
    folder.mkdir()
    for path in (paths[number * len(paths) // count] for number in range(count)):
        (folder / path.name).symlink_to(path)
    return folder


def compare(clips: Path, work: Path) -> None:
    ours = cost_of(crosscut("ingest", clips, "-c", work / "ours"))
    theirs = cost_of([sys.executable, __file__, str(clips), "--work", str(work), "--baseline-only"])
    heading()
    measure = f"ingest of {len(list(clips.iterdir()))} clips, all default stages"
    row(measure, ours.seconds, theirs.seconds, "s", "the straightforward pipeline")
    row("its CPU time", ours.processor_seconds, theirs.processor_seconds, "s", "the same")
    row("its peak memory", ours.megabytes, theirs.megabytes, "MB", "the same")
    row("words", words_in(work / "ours"), json.loads((work / "words.json").read_text()), "words", "the same")
    row("first links in their group", in_group(work / "ours"), in_group(work / "baseline"), "%", "the same")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of MP4 files with speech")
    parser.add_argument("--clips", type=int, metavar="N", help="take only N of them; start-up then counts for more")
    parser.add_argument("--work", type=Path, help="a new folder in which to keep both collections")
    parser.add_argument("--baseline-only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.baseline_only:
        (options.work / "words.json").write_text(json.dumps(baseline(options.videos, options.work / "baseline")))
        return
    if options.clips is not None and options.clips < 2:
        parser.error("links need at least 2 clips")
    with tempfile.TemporaryDirectory() as scratch:
        (work := options.work or Path(scratch)).mkdir(exist_ok=True)
        compare(linked_clips(options.videos, options.clips, work / "clips"), work)


if __name__ == "__main__":
    main()
