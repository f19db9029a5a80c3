"""Multi-object tracking with HiPWA. Importing the package imports no torch."""

__version__ = "0.1.0"
