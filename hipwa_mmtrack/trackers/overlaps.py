"""How two xyxy boxes overlap, for the compiled loops. `geometry.iou` is for whole arrays."""

import numpy as np

from hipwa_mmtrack.compiled import compiled

_TINY = 1e-9


@compiled
def shared_area(box: np.ndarray, other: np.ndarray) -> float:
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return max(width, 0) * max(height, 0)


@compiled
def box_iou(box: np.ndarray, other: np.ndarray) -> float:
    shared = shared_area(box, other)
    return shared / max(_area(box) + _area(other) - shared, _TINY)


@compiled
def covered_share(box: np.ndarray, other: np.ndarray) -> float:
    """The share of the first box that lies in the other."""
    return shared_area(box, other) / max(_area(box), _TINY)


@compiled
def _area(box: np.ndarray) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
