"""Turns other programs' files into values, and values into files: tables, runs, qrels, features and backups."""
