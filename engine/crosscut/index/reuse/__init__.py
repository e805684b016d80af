"""Finds the same footage in two places.

`points` describes motion, `graph` indexes it and `proposals` looks it up. `alignment` and `verifying` test each
proposal, `matching` runs those steps over a video, and `repeats` reads the results.
"""
