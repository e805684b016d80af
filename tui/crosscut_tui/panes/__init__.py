"""The parts of the main screen. Each draws the session, and handles the arrow keys while it has the focus."""
