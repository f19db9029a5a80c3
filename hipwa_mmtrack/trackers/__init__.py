"""State over time. Trackers hold no training logic."""
