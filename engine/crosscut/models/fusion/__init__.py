"""Fuses speech and visual vectors: the BiDNN, its rivals, their training, and smoothing."""
