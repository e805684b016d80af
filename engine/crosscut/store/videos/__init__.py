"""Reads a video's stored analysis: its words, its keyframes and their vectors."""
