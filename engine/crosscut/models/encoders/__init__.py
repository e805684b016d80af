"""Text and pictures to vectors. Each encoder imports its library only when it is loaded."""
