"""Detections made up from true boxes, so that the motion term meets many kinds of detector."""

import numpy as np
from scipy.signal import lfilter

from hipwa_mmtrack.datasets.view import log_uniform
from hipwa_mmtrack.models.hipwa.losses import UNASSOCIATED

# Rows here are: frame, xyxy, score, identity.
FRAME, BOX, SCORE, IDENTITY = 0, slice(1, 5), 5, 6
PERSISTENCE = (0.2, 0.9)


def simulate_detections(
    truth: np.ndarray,
    hidden: np.ndarray,
    noise: tuple[float, float],
    persistence: tuple[float, float],
    rng: np.random.Generator,
) -> np.ndarray:
    """What one random detector would find.

    Args:
        truth: (N, 7) rows of an episode.
        hidden: (N,) the share of each object that cannot be seen.
        noise: The range of the edges' standard deviation for an object in full view, in box sizes.
        persistence: As for `jitter_boxes`.
    """
    rows = truth.copy()
    # Scores sag as an object is hidden, and a detector loses it when they get low.
    blind_from = rng.uniform(0.55, 1.05)
    logits = (
        rng.uniform(0.8, 2.8)
        - 4.5 * (hidden / blind_from) ** rng.uniform(2, 5)
        + rng.uniform(0.2, 0.9) * _smooth_noise(rows, 1, 0.9, rng)[:, 0]
        + rng.uniform(0.1, 0.5) * rng.standard_normal(len(rows))
    )
    rows[:, SCORE] = 1 / (1 + np.exp(-logits))
    spread = log_uniform(rng, *noise) * (1 + rng.uniform(1, 3) * hidden)
    rows = jitter_boxes(rows, spread[:, None], rng, persistence)
    found = rng.random(len(rows)) > log_uniform(rng, 0.002, 0.1)
    return np.concatenate([rows[found], _false_detections(truth, rng)])


def jitter_boxes(
    rows: np.ndarray,
    spread: float | np.ndarray,
    rng: np.random.Generator,
    persistence: tuple[float, float] = PERSISTENCE,
) -> np.ndarray:
    """Shift each edge by noise with this standard deviation, in box sizes.

    Args:
        persistence: The range of the noise's correlation from one frame to the next.
    """
    noise = _smooth_noise(rows, 4, rng.uniform(*persistence), rng) * spread * [1, 0.5, 1, 0.7]
    rows = rows.copy()
    boxes = rows[:, BOX]
    boxes += np.tile(boxes[:, 2:] - boxes[:, :2], 2) * noise.clip(-0.45, 0.45)
    return rows


def miss_objects(rows: np.ndarray, objects: np.ndarray) -> np.ndarray:
    """The detections that are of none of these objects, each of which is a row of one frame."""
    missed = set(map(tuple, objects[:, [FRAME, IDENTITY]].tolist()))
    return rows[np.array([tuple(key) not in missed for key in rows[:, [FRAME, IDENTITY]]], bool)]


def warp_scores(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give the scores another detector's range, and perhaps another floor."""
    odds = rows[:, SCORE].clip(0.01, 0.99)
    odds = (odds / (1 - odds)) ** log_uniform(rng, 0.5, 2.2) * log_uniform(rng, 0.4, 3)
    rows = rows.copy()
    rows[:, SCORE] = odds / (1 + odds)
    return rows[rows[:, SCORE] > rng.choice([0.1, 0.1, 0.3, 0.5])]


def _false_detections(truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Short runs of boxes on a part of an object, or beside it."""
    runs = [truth[:0]]
    for seed in rng.permutation(len(truth))[
        : rng.poisson(len(truth) * log_uniform(rng, 1e-3, 0.03))
    ]:
        offset = truth[:, FRAME] - truth[seed, FRAME]
        same = truth[:, IDENTITY] == truth[seed, IDENTITY]
        run = truth[same & (offset >= 0) & (offset < rng.geometric(0.4))]
        centres, sides = (run[:, 1:3] + run[:, 3:5]) / 2, run[:, 3:5] - run[:, 1:3]
        centres = centres + sides * rng.normal(0, [0.6, 0.2]) * rng.choice([1, 4])
        sides = sides * np.exp(rng.normal(-0.1, 0.3, 2))
        run[:, BOX] = np.hstack([centres - sides / 2, centres + sides / 2])
        run[:, SCORE] = (rng.beta(1.2, 3) + rng.normal(0, 0.08, len(run))).clip(0, 1)
        run[:, IDENTITY] = UNASSOCIATED
        runs.append(run)
    return jitter_boxes(np.concatenate(runs), 0.05, rng)


def _smooth_noise(
    rows: np.ndarray, channels: int, persistence: float, rng: np.random.Generator
) -> np.ndarray:
    """(N, channels) of unit variance, correlated from one row of an identity to its next."""
    noise = np.empty((len(rows), channels))
    white = rng.standard_normal(noise.shape) * np.sqrt(1 - persistence**2)
    noise[np.lexsort([rows[:, FRAME], rows[:, IDENTITY]])] = lfilter(
        [1], [1, -persistence], white, 0
    )
    return noise
