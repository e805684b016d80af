"""What Python programs and the front ends use. Start with collection.py."""
