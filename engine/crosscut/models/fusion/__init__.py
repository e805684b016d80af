"""Fuses speech and visual vectors: the BiDNN, its baselines, their training, and smoothing."""
