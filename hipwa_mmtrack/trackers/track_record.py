"""How a track has fared so far: what foretold its boxes best, and how sure each step was.

One frame cannot tell a noisy detector from a lively object, nor a false track from a faint one.
A track's record can, and the mean record of a scene's tracks more surely still.
"""

import math

import numpy as np

from hipwa_mmtrack.compiled import compiled

# Each box is compared with the last one, a quick and a slow forecast, and the slowest mean.
GUESSES, SLOW_FORECAST = 4, 2
# The errors' running means keep this share of their weight at each detection.
_ERROR_FADE = 0.96
# In box sizes. Smaller errors are all alike.
_MIN_ERROR = 0.003
# The seconds over which doubts about a match fade.
_DOUBT_SCALES = (1e-3, 0.25, 1.0)

RECORD = np.dtype(
    [
        ("errors", float, (GUESSES, 4)),  # of the centre's x and y, the width and the height
        ("error_weight", float),
        ("doubts", float, (len(_DOUBT_SCALES),)),
        ("best_score", float),
        ("proof", float),  # the seconds for which it was seen, the confident ones counting most
        ("unbroken", float),  # the seconds since it was last missed
        ("missed", float),  # a running mean of the share of frames that it missed
    ]
)

_ERRORS = 4 * GUESSES
_REST = 2 * _ERRORS + len(_DOUBT_SCALES)
RECORD_FEATURES = _REST + 5


@compiled
def add_to_record(
    record: np.void,
    errors: np.ndarray,
    score: float,
    probability: float,
    gap: float,
    step: float,
) -> None:
    """Note a match.

    Args:
        errors: (GUESSES, 4) from each guess to the detection's edges, in box sizes.
        score: The detection's.
        probability: The match's.
        gap: The seconds since the track's last detection.
        step: The seconds since the last frame.
    """
    weight = score**2 + 0.01
    record["error_weight"] = record["error_weight"] * _ERROR_FADE + weight
    rate = weight / record["error_weight"]
    for guess, means in enumerate(record["errors"]):
        for axis in range(2):
            near, far = errors[guess, axis], errors[guess, axis + 2]
            means[axis] += rate * (min(abs(near + far) / 2, 1) - means[axis])
            means[axis + 2] += rate * (min(abs(far - near), 1) - means[axis + 2])
    for index, scale in enumerate(_DOUBT_SCALES):
        record["doubts"][index] = record["doubts"][index] * math.exp(-gap / scale) + 1 - probability
    record["best_score"] = max(record["best_score"], score)
    record["proof"] += step * score**8
    record["unbroken"] = record["unbroken"] + gap if gap < 1.5 * step else 0.0
    record["missed"] += 0.05 * ((gap - step) / max(gap, 1e-6) - record["missed"])


@compiled
def record_features(records: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """(T, RECORD_FEATURES), from T > 0 records and the heights of their tracks' boxes."""
    features = np.zeros((len(records), RECORD_FEATURES), np.float32)
    scene, scene_weight, usual_height = np.zeros(_ERRORS), 1e-9, 0.0
    for row, record in enumerate(records):
        out, weight = features[row], record["error_weight"]
        scene_weight += weight
        for index in range(_ERRORS if weight > 0 else 0):
            out[index] = math.log(record["errors"][index // 4, index % 4] + _MIN_ERROR) + 3
            scene[index] += weight * out[index]
        # Capped, so that a track that has lived for hours looks like those in training.
        for index, doubt in enumerate(record["doubts"]):
            out[2 * _ERRORS + index] = math.log1p(5 * min(doubt, 20))
        out[_REST] = 4 * record["best_score"] - 2
        out[_REST + 1] = math.log1p(20 * min(record["proof"], 2))
        out[_REST + 2] = math.log1p(10 * min(record["unbroken"], 3))
        out[_REST + 3] = 4 * record["missed"]
        out[_REST + 4] = math.log(heights[row])
        usual_height += out[_REST + 4] / len(records)
    for out in features:
        for index in range(_ERRORS):
            out[_ERRORS + index] = scene[index] / scene_weight
        out[_REST + 4] = min(max(2 * (out[_REST + 4] - usual_height), -3), 3)
    return features
