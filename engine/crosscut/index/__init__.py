"""What makes a model searchable: its table of segments, its vector index and its keyword index."""
