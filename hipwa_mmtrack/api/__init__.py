"""`Tracker`, and the one loop that takes a source to tracks."""
