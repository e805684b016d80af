"""Finds a file's tracks and duration from its headers and its first frames."""

import av

from crosscut.base.errors import MediaError
from crosscut.domain.media import CLIP_ENCODER, CLOSED_CAPTIONS, Probe, Track, VideoTrack
from crosscut.media import timecodes, tracks
from crosscut.media.closed_captions import has_closed_captions
from crosscut.media.frames import Frames
from crosscut.media.pictures import Renderer
from crosscut.media.source import Source

# A photograph may carry previews and depth maps, which FFmpeg reads as further frames.
_MAX_PHOTO_FRAMES = 8


def probe(source: Source) -> Probe:
    """Describe the file, or raise MediaError if it has no usable audio or video."""
    container = source.container
    audio = tracks.audio_streams(container)
    stream = tracks.video_stream(container)
    if stream is None and not audio:
        raise MediaError("holds no sound and no moving pictures")
    pictures, first_frame = _describe_pictures(source, stream, bool(audio)) if stream else (None, 0.0)
    if stream is None and len(audio) == 1:
        # FFmpeg takes a file for raw audio on little more than its extension, so check that a frame decodes.
        next(iter(Frames[av.AudioFrame](source, audio[0])))
    guess = max(container.duration or 0, 0) / av.time_base
    subtitles = tracks.describe(tracks.subtitle_streams(container))
    if pictures and has_closed_captions(source):
        subtitles += (Track(len(subtitles) + 1, CLOSED_CAPTIONS, None, False),)
    return Probe(
        container=container.format.name,
        duration=source.duration,
        pictures=pictures,
        audio=tracks.describe(audio),
        subtitles=subtitles,
        rough_duration=source.duration or guess or None,
        is_exported_clip=container.metadata.get("encoder") == CLIP_ENCODER,
        frame_rate=timecodes.frame_rate(stream) if stream and pictures else None,
        timecode=timecodes.start_timecode(container, stream) if stream and pictures else None,
        first_frame=round(first_frame, 6),
        sound_clock=0.0 if pictures else timecodes.sound_clock(container, audio[0]),
    )


def _describe_pictures(source: Source, stream: av.VideoStream, has_audio: bool) -> tuple[VideoTrack | None, float]:
    """Describe the video track, and say when its first frame is shown. The track is None if it is only cover art."""
    codec = tracks.codec_name(stream)
    renderer = Renderer(stream) if stream.codec_context else None
    name = source.container.format.name
    max_still_frames = _MAX_PHOTO_FRAMES if name == "image2" or name.endswith("_pipe") else 1
    try:
        time, first, is_video = _first_frame(source, stream, max_still_frames)
    except MediaError:
        if not has_audio:
            raise
        # The audio is still usable. The error is reported later, when keyframes are asked for.
        width, height = (stream.width, stream.height) if renderer else (0, 0)
        return VideoTrack(codec, width, height), 0.0
    if not is_video and has_audio and codec in tracks.PHOTO_CODECS:
        return None, 0.0  # cover art that is not marked as such
    if not is_video and not has_audio and (source.duration or 0) <= 1:
        raise MediaError("a still image, not a video")
    assert renderer
    return VideoTrack(codec, *renderer.still(first).displayed_size()), time


def _first_frame(source: Source, stream: av.VideoStream, max_still_frames: int) -> tuple[float, av.VideoFrame, bool]:
    """Return the first frame's time, that frame, and whether enough follow for this to be a video and not a still.

    The frame is needed because only a decoded frame gives the rotation.
    """
    frames = Frames[av.VideoFrame](source, stream)
    decoded = iter(frames)
    time, first = next(decoded)
    while frames.packet_count <= max_still_frames and next(decoded, None):
        pass
    return time or 0.0, first, frames.packet_count > max_still_frames
