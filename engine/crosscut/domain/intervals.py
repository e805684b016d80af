"""A part of one video's time, for code that does not need to know which video. `Span` also names the video."""

Interval = tuple[float, float]  # start and end in seconds
