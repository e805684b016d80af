"""One shard's index of timed text: every word with its position and its time, by source and language."""
