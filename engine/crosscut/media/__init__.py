"""Reads media files with FFmpeg (through PyAV): audio, keyframes, subtitles and clips.

Start with `decoder`, whose `Decoder` is the way in, and `crosscut.domain.media`, which has the dataclasses that it
returns. `Decoder` runs each job in a child process, `worker`. All times are seconds from the start of playback.

- The jobs: `probing`, `audio`, `keyframes`, `subtitles` and `clips`.
- Decoding, in order: `source` opens a file, `packets` demuxes a track and `frames` decodes it. They use `tracks`,
  `duration`, `timeline` and `damage`.
- Audio: `mixing` downmixes to mono.
- Keyframes: `pictures` renders frames, `shots` detects cuts, `duplicates` finds repeats and `thumbnails` encodes.
- Clips: `seeking`, `clip_frames`, `scaling` and `mp4`. `preview` turns a clip into JPEG pictures.
- Finding files: `walk` and `extensions`.
"""
