"""The sample videos that are made of photographs."""

import tomllib

from crosscut_cli.exploring import sample_videos


def test_each_has_pictures_sound_and_its_script_s_words_and_each_photograph_is_credited(cli):
    folder = sample_videos("photographs")
    clips = tomllib.loads(folder.with_suffix(".toml").read_text())["clip"]
    assert {clip["file"] for clip in clips} == {path.name for path in folder.glob("*.mp4")}
    for clip in clips:
        media = cli("inspect", folder / clip["file"], "--json")
        assert media["pictures"] and media["audio"]
        said = cli("inspect", media["transcripts"][0], "--json")["text"]
        assert said.startswith(clip["scene"][0]["say"][0][:30])
        assert all(f"`{scene['picture']}`" in (folder.parent / "README.md").read_text() for scene in clip["scene"])
