"""Presents a comparison as tables and figures that are fit to print."""
