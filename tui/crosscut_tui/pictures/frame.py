"""Names a frame to show. Making one reads no picture, so it is cheap enough for every keypress."""

import io
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Self

from PIL import Image

from crosscut.api.videos import Video
from crosscut.domain.media import Keyframe


@dataclass(frozen=True, slots=True)
class Frame:
    """Use the class methods to make one."""

    identity: object
    video: Video | None = field(default=None, compare=False)
    keyframe: Keyframe | None = field(default=None, compare=False)
    time: float | None = None  # the exact moment that was asked for, if one was
    is_final: bool = False  # whether the stored picture is enough at any size, as while playing

    @classmethod
    def of_keyframe(cls, video: Video, position: int) -> Self:
        """`position` counts in `video.keyframes`."""
        keyframe = video.keyframes[position]
        return cls((video.entry.content, video.entry.stages["keyframes"], position), video, keyframe)

    @classmethod
    def at(cls, video: Video, time: float) -> Self | None:
        """The frame at a time, or None if the video has no picture there. Its keyframe stands in until it is read."""
        frame = cls.near(video, time)
        return frame if frame and frame.keyframe and frame.keyframe.start <= time <= frame.keyframe.end else None

    @classmethod
    def near(cls, video: Video, time: float) -> Self | None:
        """Like `at`, but where the picture is blank and has no keyframe, the one before stands in."""
        if not video.keyframes:
            return None
        position = max(bisect_right(video.keyframes, time, key=lambda keyframe: keyframe.start) - 1, 0)
        stored = cls.of_keyframe(video, position)
        return cls(stored.identity, video, stored.keyframe, time)

    @classmethod
    def of_file(cls, data: bytes) -> Self:
        """`data` is an image file that Crosscut wrote."""
        return cls(data)

    @property
    def moment(self) -> float:
        """Where in its video to read the frame. A keyframe was taken near the middle of the time that it stands for."""
        assert self.keyframe
        return (self.keyframe.start + self.keyframe.end) / 2 if self.time is None else self.time

    def image(self) -> Image.Image:
        """Reads the stored picture."""
        data = self.video.pictures([self.keyframe.picture])[0] if self.video and self.keyframe else self.identity
        assert isinstance(data, bytes)
        return Image.open(io.BytesIO(data)).convert("RGB")
