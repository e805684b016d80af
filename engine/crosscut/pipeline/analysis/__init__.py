"""Analyses one file: its keyframes, its speech and its transcripts. Start with analyser.py."""
