"""The layer between Textual and the terminal. It asks what the terminal can do, and sends it text and pictures."""
