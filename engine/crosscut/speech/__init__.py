"""Gets timed words for a video, by detecting and recognising its speech or by reading its transcript files."""
