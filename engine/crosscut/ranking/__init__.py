"""One ranker for anchors, searches and pools. Start with ranker.py."""
