"""The configs, which install as `hipwa_mmtrack.configs`."""
