"""Objects that keep a part of the main screen in step with the session, doing slow work in the background."""
