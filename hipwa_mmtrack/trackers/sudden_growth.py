"""A box that is suddenly taller than its track is often someone nearer, who has stepped in front.

The motion term doubts such a box too little. The detector that it learns from has seen the
training frames, and finds the people behind as well, so few of its tracks are taken over.
"""

import math

import numpy as np

from hipwa_mmtrack.compiled import compiled
from hipwa_mmtrack.trackers.motion_history import MIN_SIDE
from hipwa_mmtrack.trackers.track_record import SLOW_FORECAST

_HEIGHT = 3
# Errors are shares of the height. No track is surer than the first; one match leaves the second.
_MIN_ERROR, _FIRST_ERROR = 0.01, 0.1
# Growth counts between these multiples of the track's usual error.
_USUAL, _MOST = 2.0, 6.0
# Walkers' heights are foretold to 2 or 3 in a hundred. Between these mean errors of a scene the
# doubt fades out, since dancers crouch and leap.
_STEADY_SCENE, _LIVELY_SCENE = 0.04, 0.06


@compiled
def sudden_growth(
    state: np.ndarray,
    forecasts: np.ndarray,
    boxes: np.ndarray,
    strong: np.ndarray,
    tracks: np.ndarray,
    detections: np.ndarray,
    time: float,
) -> np.ndarray:
    """(E,) how much too tall each pair's detection is, in its track's usual errors: from 0 to 4.

    Args:
        state: `MotionHistory.state`, and its (T, fits, 4) `forecasts`.
        boxes: (N, 4) detections.
        strong: (N,) which of them could start a track. Doubting any other would only lose it.
    """
    scene_error, scene_weight = 0.0, 1e-9
    for track in state:
        record = track["record"]
        scene_error += record["error_weight"] * record["errors"][SLOW_FORECAST, _HEIGHT]
        scene_weight += record["error_weight"]
    steadiness = (_LIVELY_SCENE - scene_error / scene_weight) / (_LIVELY_SCENE - _STEADY_SCENE)

    growth = np.zeros(len(tracks))
    if steadiness <= 0:
        return growth
    for pair in range(len(tracks)):
        if not strong[detections[pair]]:
            continue
        track, box = state[tracks[pair]], boxes[detections[pair]]
        record, expected = track["record"], forecasts[tracks[pair], -1]
        error = math.hypot(record["errors"][SLOW_FORECAST, _HEIGHT], _MIN_ERROR)
        error *= 1 + time - track["last_time"]
        error += _FIRST_ERROR / max(record["error_weight"], 0.1)
        ratio = max(box[3] - box[1], MIN_SIDE) / max(expected[3] - expected[1], MIN_SIDE)
        excess = min(max(math.log(ratio) / error, _USUAL), _MOST) - _USUAL
        growth[pair] = excess * min(steadiness, 1)
    return growth
