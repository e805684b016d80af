"""What a new user meets."""

import os
import subprocess
import sys
import zipfile

from material import ROOT, SAMPLES


def run(*command, **environment):
    return subprocess.run(
        [sys.executable, *map(str, command)], env=os.environ | environment, capture_output=True, text=True
    )


def test_with_no_network_and_no_model_one_line_says_what_to_do(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache"), "HF_HUB_CACHE": str(tmp_path / "cache")}
    done = run("-m", "crosscut_cli", "ingest", SAMPLES / "birds_farm.mp4", "-c", tmp_path / "new", **offline)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "hf download openai/whisper" in done.stderr


def test_a_built_wheel_has_all_that_the_demo_needs(tmp_path, samples, monkeypatch):
    assert not run("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT).returncode
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    code = f"""
import asyncio, crosscut, crosscut_cli.exploring, crosscut_tui.launch as launch
from crosscut_cli.main import run
assert all(module.__file__.startswith({str(site)!r}) for module in (crosscut, crosscut_cli, launch))
assert run(["relink", str(crosscut_cli.exploring.sample_videos()), "-c", "samples"]) == 0
assert run(["demo", "-c", "samples"]) == 0
async def explore():
    async with launch.prepare(crosscut.Collection("samples"), launch.Start()).run_test() as pilot:
        await pilot.press("1", "b")
asyncio.run(explore())
"""
    monkeypatch.chdir(tmp_path)
    done = run("-c", code, PYTHONPATH=str(site))
    assert done.returncode == 0 and "relinked 14 files" in done.stderr, done.stderr
    assert [judgment.grade for judgment in samples.judgments()] == [1]
    sources = {path.relative_to(top) for top in (ROOT / "engine", ROOT / "tui") for path in top.rglob("*.*")}
    assert not [path for path in sources if path.suffix != ".pyc" and not (site / path).exists()]


def test_inspect_shows_what_is_read(cli):
    assert cli("inspect", SAMPLES / "fruit_citrus.srt", "--json")["text"].startswith("Oranges grow on evergreen")
    media = cli("inspect", SAMPLES / "music_radio.m4a", "--json")
    assert media["pictures"] is None and media["transcripts"] == [str(SAMPLES / "music_radio.srt")]
    assert "no such file" in cli("inspect", "nowhere.mp4", status=2).err


def test_clips_are_written_and_never_over_a_video(cli, samples, tmp_path):
    out = cli("export", "clips", "fruit_citrus", 5, "0:09", "-o", tmp_path / "clips", "-c", samples.folder.root).out
    assert abs(cli("inspect", out.strip(), "--json")["duration"] - 4) < 0.1
    own = SAMPLES / "fruit_citrus.mp4"
    assert "never writes over" in cli("export", "clips", own, 5, 9, "-o", own, "-c", samples.folder.root, status=2).err
