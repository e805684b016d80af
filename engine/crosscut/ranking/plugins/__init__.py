"""Channels and rerankers that users write: the public classes, and what connects them to the ranker."""
