"""Divides a video's time into the units that are indexed.

Start with `cutter`, which cuts a video into the segments that searches and links return. `stretches` groups a
transcript's words into shorter, sentence-like passages, each of which is encoded as one vector.
"""
