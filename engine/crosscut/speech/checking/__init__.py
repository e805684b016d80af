"""Checks a transcript against the sound: whether it belongs to it, and whether its times are right."""
