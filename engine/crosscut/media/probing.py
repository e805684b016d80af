"""What a file holds, from its headers and its first frames."""

import av

from crosscut.errors import MediaError
from crosscut.media import tracks
from crosscut.media.facts import CLIP_ENCODER, PictureTrack, Probe
from crosscut.media.frames import Frames
from crosscut.media.pictures import Renderer
from crosscut.media.source import Source

# A photograph may carry previews and depth maps, which FFmpeg reads as further frames.
_MOST_FRAMES_IN_A_PHOTO = 8


def probe(source: Source) -> Probe:
    container = source.container
    audio = tracks.audio_streams(container)
    stream = tracks.picture_stream(container)
    if stream is None and not audio:
        raise MediaError("holds no sound and no moving pictures")
    pictures = _describe_pictures(source, stream, bool(audio)) if stream else None
    if stream is None and len(audio) == 1:
        # FFmpeg takes a file for raw audio on little more than its extension.
        next(iter(Frames[av.AudioFrame](source, audio[0])))
    guess = max(container.duration or 0, 0) / av.time_base
    return Probe(
        container=container.format.name,
        duration=source.duration,
        pictures=pictures,
        audio=tracks.describe(audio),
        subtitles=tracks.describe(tracks.subtitle_streams(container)),
        rough_duration=source.duration or guess or None,
        is_exported_clip=container.metadata.get("encoder") == CLIP_ENCODER,
    )


def _describe_pictures(source: Source, stream: av.VideoStream, has_audio: bool) -> PictureTrack | None:
    codec = tracks.codec_name(stream)
    renderer = Renderer(stream) if stream.codec_context else None
    name = source.container.format.name
    most_in_a_still = _MOST_FRAMES_IN_A_PHOTO if name == "image2" or name.endswith("_pipe") else 1
    try:
        first, moves = _first_frame(source, stream, most_in_a_still)
    except MediaError:
        if not has_audio:
            raise
        # The sound is still of use, and asking for keyframes gives the reason why there are none.
        return PictureTrack(codec, *((stream.width, stream.height) if renderer else (0, 0)))
    if not moves and has_audio and codec in tracks.PHOTO_CODECS:
        return None  # cover art that is not marked as such
    if not moves and not has_audio and (source.duration or 0) <= 1:
        raise MediaError("a still image, not a video")
    assert renderer
    return PictureTrack(codec, *renderer.still(first).displayed_size())


def _first_frame(source: Source, stream: av.VideoStream, most_in_a_still: int) -> tuple[av.VideoFrame, bool]:
    """The first frame, which alone tells the rotation, and whether enough follow to make a video."""
    frames = Frames[av.VideoFrame](source, stream)
    decoded = iter(frames)
    _, first = next(decoded)
    while frames.packet_count <= most_in_a_still and next(decoded, None):
        pass
    return first, frames.packet_count > most_in_a_still
