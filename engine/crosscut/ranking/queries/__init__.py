"""The kinds of query: an anchor, which is a span of video, and a search, which is text or a picture."""
