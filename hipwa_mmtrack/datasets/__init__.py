"""Data sets, read as they are downloaded, and the transforms of their clips."""
