"""Finds where one shot gives way to the next, from downscaled frames. It does not depend on FFmpeg.

`detector` runs the parts: `flashes` sets brief disturbances aside, `cuts` and `slides` compare neighbouring frames,
and `dissolves` looks at stretches of a few seconds. `samples` has the measurements that they share.
"""
