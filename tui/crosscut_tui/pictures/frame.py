"""Names a frame to show. Making one reads no picture, so it is cheap enough for every keypress."""

import io
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Self

from PIL import Image

from crosscut.api.screen_text import screen_picture
from crosscut.api.videos import Video
from crosscut.domain.media import Keyframe
from crosscut.domain.mentions import SCREEN
from crosscut.domain.screen_text import ScreenLine


@dataclass(frozen=True, slots=True)
class Frame:
    """Use the class methods to make one."""

    identity: object
    video: Video | None = field(default=None, compare=False)
    keyframe: Keyframe | None = field(default=None, compare=False)
    time: float | None = None  # the exact moment that was asked for, if one was
    is_final: bool = False  # whether the stored picture is enough at any size, as while playing
    line: ScreenLine | None = field(default=None, compare=False)

    @classmethod
    def of_keyframe(cls, video: Video, position: int) -> Self:
        """`position` counts in `video.keyframes`."""
        keyframe = video.keyframes[position]
        return cls((video.entry.content, video.entry.stages["keyframes"], position), video, keyframe)

    @classmethod
    def of_line(cls, video: Video, line: ScreenLine) -> Self:
        """The frame in which a line of text on screen was read."""
        return cls(
            (video.entry.content, video.entry.stages[SCREEN], line.picture), video, None, line.seen_at, line=line
        )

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
        if self.time is not None:
            return self.time
        assert self.keyframe
        return (self.keyframe.start + self.keyframe.end) / 2

    def image(self) -> Image.Image:
        """Reads the stored picture."""
        data = self.video.pictures([self.keyframe.picture])[0] if self.video and self.keyframe else self.identity
        if self.video and self.line:
            data = screen_picture(self.video, self.line)
        assert isinstance(data, bytes)
        return Image.open(io.BytesIO(data)).convert("RGB")
