"""Reads and writes study files. docs/study-files.md describes them."""

VERSION = 1
