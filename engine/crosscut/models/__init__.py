"""The neural networks: encoders, the fusion of speech and pictures, W2VV++ and the captioners."""
