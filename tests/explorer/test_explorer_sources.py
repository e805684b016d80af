"""The Modalities pane says where a video's words came from."""

from dataclasses import replace

from crosscut.domain.transcript_choice import TranscriptChoice


async def test_the_pane_gives_the_chosen_sound_and_transcript_and_then_the_others(explore, stored):
    choices = (
        TranscriptChoice('subtitle track 1 ("[/notes]")', "set aside", "it is marked as a commentary"),
        TranscriptChoice("talk.srt", "moved", "it is moved 12.0 s later"),
    )
    async with explore(stored, (80, 24)) as user:
        video = user.session.model.video(user.session.anchor.span.video)
        video.entry = replace(video.entry, audio="Speech is taken from audio track 2.", transcripts=choices)
        await user.press("tab tab tab")
        assert user.text("modalities")[-1].rstrip().endswith("↓")
        await user.press("z")
        lines = [line.strip() for line in user.text("modalities")]
        first = lines.index(f"words of {video.entry.name}") + 1
        assert lines[first : first + 3] == [
            "Speech is taken from audio track 2.",
            "talk.srt used: it is moved 12.0 s later",
            'subtitle track 1 ("[/notes]") set aside: it is marked as a commentary',
        ]
