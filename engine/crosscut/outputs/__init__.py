"""Writes the files that users ask for: whole or not at all, and never over something that they would miss."""
