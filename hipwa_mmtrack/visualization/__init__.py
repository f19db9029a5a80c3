"""Drawing tracks, and the error report."""
