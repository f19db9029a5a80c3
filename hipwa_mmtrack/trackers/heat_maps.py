"""Centre heat maps as small patches, and the distance between them.

An object's map is zero far from it, so only a window around its box is kept, as a patch of a fixed
size. Moving or resizing the box then moves the map, and no cost depends on the image's size.
"""

import numpy as np

from hipwa_mmtrack.geometry import area, intersection

# A Gaussian's standard deviations, as shares of its box's width and height.
SPREAD = 0.25
# A window's sides, in sides of its box: three deviations each way.
WINDOW = 6 * SPREAD
PATCH_SIDE = 12

_PAIRS_AT_ONCE = 1024
_CELLS = np.arange(PATCH_SIDE, dtype=np.float32)
# The middle of each cell of a patch, in sides of the box and from its centre.
CELL_OFFSETS = ((_CELLS + 0.5) / PATCH_SIDE - 0.5) * WINDOW
_PROFILE = np.exp(-0.5 * (CELL_OFFSETS / SPREAD) ** 2)
_GAUSSIAN = np.outer(_PROFILE, _PROFILE)


def gaussian_patches(count: int) -> np.ndarray:
    """(count, S, S) maps for plain boxes. Windows scale with their boxes, so all are one array."""
    return np.broadcast_to(_GAUSSIAN, (count, PATCH_SIDE, PATCH_SIDE))


def heat_map_distances(
    boxes: np.ndarray, patches: np.ndarray, other_boxes: np.ndarray, other_patches: np.ndarray
) -> np.ndarray:
    """The L1 distance of each pair of maps, divided by the sum of their masses.

    Args:
        boxes: (T, 4) xyxy, with sides above 0.
        patches: (T, S, S), each over the window of its box.
        other_boxes: (N, 4), likewise.
        other_patches: (N, S, S).

    Returns:
        (T, N), from 0 for equal maps to 1 for maps that do not meet.
    """
    windows, other_windows = _windows(boxes), _windows(other_boxes)
    masses = patches.mean((1, 2)) * area(windows)
    other_areas = area(other_windows)
    other_masses = other_patches.mean((1, 2)) * other_areas
    distances = np.ones((len(boxes), len(other_boxes)))
    pairs = np.argwhere(intersection(windows[:, None], other_windows) > 0)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        rows, columns = pairs[start : start + _PAIRS_AT_ONCE].T
        moved = _resample(patches[rows], windows[rows], other_windows[columns])
        # |a - b| = a + b - 2 min(a, b), and the minimum is zero outside either window.
        shared = np.minimum(moved, other_patches[columns]).mean((1, 2)) * other_areas[columns]
        total = (masses[rows] + other_masses[columns]).clip(min=1e-9)
        distances[rows, columns] = 1 - 2 * shared / total
    return distances


def _windows(boxes: np.ndarray) -> np.ndarray:
    margins = (boxes[:, 2:] - boxes[:, :2]) * (WINDOW - 1) / 2
    return boxes + np.concatenate([-margins, margins], axis=1)


def _resample(patches: np.ndarray, windows: np.ndarray, onto: np.ndarray) -> np.ndarray:
    """Read (P, S, S) patches at the cells of other windows, bilinearly and one axis at a time."""
    cell = (windows[:, 2:] - windows[:, :2]) / PATCH_SIDE
    start = ((onto[:, :2] - windows[:, :2]) / cell).astype(np.float32)
    step = ((onto[:, 2:] - onto[:, :2]) / PATCH_SIDE / cell).astype(np.float32)
    positions = start[..., None] + step[..., None] * (_CELLS + 0.5) - 0.5
    weights = np.maximum(1 - np.abs(positions[..., None] - _CELLS), 0)  # (P, xy, new, old)
    return weights[:, 1] @ patches @ weights[:, 0].transpose(0, 2, 1)
