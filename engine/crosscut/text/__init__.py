"""Pure functions on words: tokens, sentences, cutting into segments, and the syntax of a search."""
