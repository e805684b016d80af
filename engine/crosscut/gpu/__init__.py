"""Checks of the machine's GPUs."""
