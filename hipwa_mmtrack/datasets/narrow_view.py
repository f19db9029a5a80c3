"""A view of part of an episode's scene, at whose borders many more objects come and go."""

import numpy as np

from hipwa_mmtrack.datasets.simulated_detector import BOX, SCORE


def narrow_view(
    detections: np.ndarray, truth: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """What a random window on the scene shows of N > 0 objects, and of their detections."""
    low, high = truth[:, 1:3].min(0), truth[:, 3:5].max(0)
    spare = (high - low) * rng.uniform(0, [0.6, 0.25])
    before = rng.random(2) * spare
    window = np.concatenate([low + before, high - spare + before])
    # Some detectors and data sets stop a box at the border, and others guess the rest.
    clipped, least = rng.random() < 0.5, rng.uniform(0.15, 0.5)

    detections, shares = _seen_through(detections, window, clipped, least)
    detections[:, SCORE] *= np.interp(shares, [least, least + 0.3], [rng.uniform(0.3, 1), 1])
    return detections, _seen_through(truth, window, clipped, 0.8 * least)[0]


def _seen_through(
    rows: np.ndarray, window: np.ndarray, clipped: bool, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """The rows with more than `least` of their area inside the window, and those shares."""
    inside = rows[:, BOX].clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
    shares = _areas(inside) / _areas(rows[:, BOX]).clip(1e-9)
    seen = shares > least
    rows = rows[seen]
    if clipped:
        rows[:, BOX] = inside[seen]
    return rows, shares[seen]


def _areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(1)
