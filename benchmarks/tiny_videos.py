"""Many tiny videos with subtitles, for measuring what each file costs apart from its decoding and its models."""

from pathlib import Path

import av
import numpy as np

LIGHT_MODELS = {
    "text_encoder": "word2vec",
    "visual_encoder": "resnet18:timm/resnet18.a1_in1k",
    "recogniser": "openai/whisper-tiny",
    "hidden": 48,
    "central": 16,
    "epochs": 1,
}
_SECONDS = 4
_WORDS = ("glacier", "ice", "harbour", "ships", "orchard", "apples", "the", "and", "of", "in", "are", "with")


def write_videos(folder: Path, count: int) -> None:
    """Each video is one still picture with no sound. They lie in folders of 100."""
    random = np.random.default_rng(0)
    for number in range(count):
        path = folder / f"{number // 100:03}" / f"v{number:05}.mp4"
        path.parent.mkdir(parents=True, exist_ok=True)
        picture = random.integers(256, size=(32, 32, 3), dtype=np.uint8)
        with av.open(path, "w") as container:
            stream = container.add_stream("mpeg4", rate=1, width=32, height=32)
            for _ in range(_SECONDS):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
            container.mux(stream.encode())
        cues = (
            f"{second + 1}\n00:00:0{second},000 --> 00:00:0{second},900\n{' '.join(random.choice(_WORDS, 5))}.\n"
            for second in range(_SECONDS)
        )
        path.with_suffix(".srt").write_text("\n".join(cues))
