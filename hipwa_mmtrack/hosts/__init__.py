"""Glue to the data samples and registries of MMDetection and MMTracking."""
