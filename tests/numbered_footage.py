"""Videos that show their own frame number, at the rates and timecodes that editors meet, and a collection of them."""

import shutil
from fractions import Fraction
from functools import cache

import av
import numpy as np

from crosscut import Collection
from material import LIGHT, TINY_WHISPER
from synthetic_media import Audio, Video, scene, tone, write_media

NTSC, FILM = Fraction(30000, 1001), Fraction(24000, 1001)
FRAMES, CUTS = 200, (77, 131)  # each video's number of frames, and the first frames of its second and third shots
# Each video's file, its rate, its start timecode, and when its first picture and its sound begin in the container.
MASTERS = {
    "pal": ("pal.mov", 25, "10:00:00:00", 0, 0),
    "midnight": ("midnight.mov", 25, "23:59:56:00", 0, 0),
    "late": ("late.mkv", 25, "09:59:58:00", 101, 100),
    "drop": ("drop.mov", NTSC, "01:00:57;00", 0, 0),
    "nondrop": ("nondrop.mp4", NTSC, "01:00:57:00", 0, 0),
    "stream": ("stream.ts", NTSC, None, 600.6, 600.6),
    "film": ("film.mov", FILM, "01:00:00:00", 0, 0),
    "fast": ("fast.mov", 2 * NTSC, "00:00:59;00", 0, 0),
    "Été_<&>_#1": ("Été <&> #1.mov", 25, None, 0, 0),
}
SENTENCES = [
    (0.5, 2.0, "The ferry leaves the harbour at seven every morning."),
    (2.5, 4.5, "Dr. Lee painted the old lighthouse red and white last spring."),
    (5.0, 7.0, "Nobody has seen a whale near the island since then."),
]


def numbered(number, seed):
    """A scene with a strip along its top that has the number in binary."""
    picture = scene(seed + sum(number >= cut for cut in CUTS)).copy()
    picture[:4] = np.repeat([255 * (number >> bit & 1) for bit in range(8)], 12)[:, None]
    return picture


def number_in(picture):
    picture = np.asarray(picture)
    return sum(int(picture[1, 12 * bit + 6].mean() > 127) << bit for bit in range(8))


def numbers_in(path):
    """The number that each frame of a file shows."""
    with av.open(path) as container:
        return [number_in(frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


@cache
def ingested_footage(base):
    """Ingests the videos once for each folder `base`. Tests change only copies of the collection."""
    videos = base / "footage" / "videos"
    videos.mkdir(parents=True)
    for seed, (file, rate, timecode, start, sound_start) in enumerate(MASTERS.values()):
        shots = [(1 / rate, numbered(number, 3 * seed)) for number in range(FRAMES)]
        tags = {"timecode": timecode} if timecode else {}
        video = Video(shots, rate=rate, start=start, configure=lambda stream, tags=tags: stream.metadata.update(tags))
        seconds = float(FRAMES / rate + start - sound_start)
        sound = Audio(np.stack([tone(seconds, 400), tone(seconds, 900)], axis=1), start=sound_start)
        write_media(videos / file, video, sound)
    held = [(0.04 * (1 + number % 3), numbered(number, 40)) for number in range(100)]
    write_media(videos / "variable.mkv", Video(held, rate=25, one_frame_a_shot=True))
    write_media(videos / "slow.mp4", Video([(8, scene(50))], rate=15))
    wave = Audio(tone(8), "pcm_s16le")
    with av.open(videos / "radio.wav", "w", container_options={"write_bext": "1"}) as container:
        container.metadata["time_reference"] = str(14 * 3600 * 48_000)
        container.mux(wave.packets(wave.add_to(container)))
    cues = [f"00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{text}\n" for start, end, text in SENTENCES]
    for path in (videos / "pal.vtt", videos / "midnight.vtt", videos.parent / "paper.vtt"):
        path.write_text("WEBVTT\n\n" + "\n".join(cues))
    with Collection(videos.parent / "collection") as collection:
        assert not collection.ingest(videos, recogniser=TINY_WHISPER, use_transcript="always", **LIGHT).failed
        collection.import_transcripts([videos.parent / "paper.vtt"])
    return videos.parent / "collection"


def footage_collection(tmp_path_factory, tmp_path):
    return Collection(shutil.copytree(ingested_footage(tmp_path_factory.getbasetemp()), tmp_path / "footage"))
