"""Writes the files that users ask for. A file is written whole or not at all, and never over a protected one."""
