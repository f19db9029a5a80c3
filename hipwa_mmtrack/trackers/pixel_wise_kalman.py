"""The Kalman filter of mmdet's trackers, for all tracks at once.

mmdet's `KalmanFilter` takes one track a call. Its noise is diagonal, so centre x, centre y, aspect
ratio and height are four separate filters of a value and its velocity, which need no matrices.
"""

import numpy as np

# Each field is (4,). `cross` is the covariance of the value with its velocity.
STATE = np.dtype(
    [(name, float, 4) for name in ("value", "velocity", "variance", "cross", "velocity_variance")]
)
_POSITION_NOISE, _VELOCITY_NOISE = 1 / 20, 1 / 160  # in heights of the box


def initiate(boxes: np.ndarray) -> np.ndarray:
    """(N,) states at rest, for (N, 4) xyxy boxes with sides above 0."""
    states = np.zeros(len(boxes), STATE)
    states["value"] = _measure(boxes)
    states["variance"] = _noise(states, 2 * _POSITION_NOISE, 1e-2)
    states["velocity_variance"] = _noise(states, 10 * _VELOCITY_NOISE, 1e-5)
    return states


def predict(states: np.ndarray, frames: float = 1) -> None:
    """Move the states forward, in place."""
    drift = frames * states["velocity_variance"]
    states["variance"] += frames * (
        2 * states["cross"] + drift + _noise(states, _POSITION_NOISE, 1e-2)
    )
    states["cross"] += drift
    states["velocity_variance"] += frames * _noise(states, _VELOCITY_NOISE, 1e-5)
    states["value"] += frames * states["velocity"]


def correct(states: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """New states that take in one observed box each."""
    total = states["variance"] + _noise(states, _POSITION_NOISE, 1e-1)
    gain, velocity_gain = states["variance"] / total, states["cross"] / total
    error = _measure(boxes) - states["value"]
    states = states.copy()
    states["value"] += gain * error
    states["velocity"] += velocity_gain * error
    states["velocity_variance"] -= velocity_gain * states["cross"]
    states["cross"] *= 1 - gain
    states["variance"] *= 1 - gain
    return states


def to_boxes(states: np.ndarray) -> np.ndarray:
    """(N, 4) xyxy. A box that has shrunk away keeps sides of a pixel."""
    centres, aspects, heights = np.split(states["value"], [2, 3], axis=1)
    halves = np.concatenate([aspects * heights, heights], axis=1).clip(min=1) / 2
    return np.concatenate([centres - halves, centres + halves], axis=1)


def _measure(boxes: np.ndarray) -> np.ndarray:
    sides = boxes[:, 2:] - boxes[:, :2]
    return np.column_stack([boxes[:, :2] + sides / 2, sides[:, 0] / sides[:, 1], sides[:, 1]])


def _noise(states: np.ndarray, per_height: float, of_aspect: float) -> np.ndarray:
    deviations = np.repeat(states["value"][:, 3:].clip(min=1) * per_height, 4, axis=1)
    deviations[:, 2] = of_aspect
    return deviations**2
