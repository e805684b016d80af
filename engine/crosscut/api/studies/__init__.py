"""Saves a comparison as a study file, and runs such a file. docs/studies.md shows how."""
