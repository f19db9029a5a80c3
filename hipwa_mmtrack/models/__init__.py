"""The networks. They hold weights, and no state of any one video."""
