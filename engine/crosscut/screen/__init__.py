"""Reads the text in a video's pictures. `reader.py` is the way in, and the work is done in its child process."""
