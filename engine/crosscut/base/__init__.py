"""Helpers that any part of Crosscut may use.

They cover errors, limits, progress, text files, downloads, devices, child processes and vector arithmetic.
"""
