import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from material import SAMPLES, narration
from synthetic_media import Audio, Video, scene, write_media

KILLS = 20


def test_an_ingest_that_is_stopped_anywhere_ends_as_an_undisturbed_one(empty, tmp_path):
    for seed, name in enumerate(("fruit_citrus", "music_strings")):
        sound = Audio(narration(f"{name}.mp4")[: 24 * 16_000], rate=16_000)
        write_media(empty.videos / f"{name}.mp4", Video([(12, scene(seed)), (12, scene(seed + 5))], rate=2), sound)
        cues = (SAMPLES / f"{name}.srt").read_text().split("\n\n")
        (empty.videos / f"{name}.srt").write_text("\n\n".join(cues[:5]))
    write_media(empty.videos / "heard.m4a", Audio(narration()[: 5 * 16_000], rate=16_000))
    empty.ingest(empty.videos / "heard.m4a")  # fetches the models, once

    driver = [sys.executable, Path(__file__).with_name("interrupted_ingests.py"), empty.videos, tmp_path, str(KILLS)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
    trials = json.loads(subprocess.run(driver, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    _, calm = trials.pop("undisturbed")
    assert [status for status, _ in trials.values()] == [-signal.SIGKILL] * KILLS + [2] * 4
    assert len(calm["videos"]) == 3 and "evergreen" in calm["segments"][0][1] and calm["left over"] == []
    assert len({result["kept"] for _, result in trials.values()}) >= 5
    for name, (_, result) in trials.items():
        assert result | {"kept": calm["kept"]} == calm, name
