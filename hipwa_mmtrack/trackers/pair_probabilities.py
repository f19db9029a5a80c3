"""From the logits of candidate pairs to the probabilities that they match."""

import math

import numpy as np

from hipwa_mmtrack.compiled import compiled

# Odds up to this logit can be multiplied in double precision.
_MAX_LOGIT = 300.0


@compiled
def pair_probabilities(
    logits: np.ndarray, tracks: np.ndarray, detections: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """(2, T, N): how likely each track is each detection, and the detection then real.

    Eq. 1 asks which detection a track is. Asking also which track a detection is lets the tracks
    compete. We take the geometric mean. What is not a candidate has probability 0.

    Args:
        logits: (E, 3), as `MotionTerm` gives them.
    """
    odds = np.empty((len(logits), 3))
    # "Absent" and "new" have logit 0.
    of_track, of_detection = np.ones(shape[0]), np.ones(shape[1])
    for pair in range(len(logits)):
        for kind in range(3):
            odds[pair, kind] = math.exp(min(logits[pair, kind], _MAX_LOGIT))
        of_track[tracks[pair]] += odds[pair, 0]
        of_detection[detections[pair]] += odds[pair, 1]

    result = np.zeros((2, shape[0], shape[1]), np.float32)
    for pair in range(len(logits)):
        row, column = tracks[pair], detections[pair]
        both = odds[pair, 0] / of_track[row] * odds[pair, 1] / of_detection[column]
        result[0, row, column] = math.sqrt(both)
        result[1, row, column] = odds[pair, 2] / (1 + odds[pair, 2])
    return result
