"""What each track remembers of its boxes, in a fixed size."""

import math

import numpy as np

from hipwa_mmtrack.compiled import compiled
from hipwa_mmtrack.trackers.track_record import GUESSES, RECORD, add_to_record

# Each track keeps one straight-line fit of its box over time per time scale, in seconds. The short
# ones follow a dancer's turns, and the long ones carry a walker through an occlusion.
_TIME_SCALES = (0.07, 0.2, 0.6, 2.0)
_RECENT_BOXES = 3
STEADY_FIT = 2
# A fit's velocity shrinks to zero unless its boxes are spread over more than this many seconds.
_MIN_SPREAD = 0.02
# After this many of its time scales, a fit's forecast has nearly come to rest.
_REACH = 5
# The share of a running mean that one observation replaces, once there have been many.
_MEAN_RATE = 0.1
# Lengths are measured in box sizes, which must not be zero.
MIN_SIDE = 1e-3

_FITS = len(_TIME_SCALES)
_STATE = np.dtype(
    [
        ("recent", float, (_RECENT_BOXES, 4)),  # the last boxes, newest first
        ("mean", float, (_FITS, 4)),  # of the boxes, by a weight that fades with age
        ("weight", float, (_FITS,)),
        ("lag", float, (_FITS,)),  # seconds from the mean time to the last box
        ("time_variance", float, (_FITS,)),
        ("covariance", float, (_FITS, 4)),  # of time and box
        ("first_time", float),
        ("last_time", float),
        ("hits", float),
        ("last_quality", float, (3,)),  # from `detection_quality`
        ("mean_quality", float, (3,)),
        ("surprise", float, (4,)),  # the mean error of the steady fit's forecasts, in box sizes
        ("record", RECORD),
    ]
)


class MotionHistory:
    """One row of state for each track. Boxes are xyxy in the newest frame's pixels.

    Attributes:
        extent: The box around all that tracks have taken, which stands in for the image's edges.
    """

    def __init__(self) -> None:
        self.state = np.zeros(0, _STATE)
        self.extent = np.array([np.inf, np.inf, -np.inf, -np.inf])

    def keep(self, rows: np.ndarray) -> None:
        self.state = self.state[rows]

    def forecast(self, time: float) -> np.ndarray:
        """(T, fits, 4): where each fit expects its track."""
        return _forecast(self.state, float(time))

    def move_with_camera(self, transform: np.ndarray) -> None:
        """Carry the boxes along a (2, 3) similarity. They move and scale, but stay upright."""
        scale = np.hypot(transform[0, 0], transform[1, 0])
        for boxes in (self.state["recent"], self.state["mean"]):
            centres = (boxes[..., :2] + boxes[..., 2:]) / 2
            moved = centres @ transform[:, :2].T + transform[:, 2]
            boxes *= scale
            boxes += np.tile(moved - centres * scale, 2)
        self.state["covariance"] *= scale

    def start(self, boxes: np.ndarray, quality: np.ndarray, time: float) -> None:
        """Append a track for each of (N, 4) boxes, with their (N, 3) quality."""
        new = np.zeros(len(boxes), _STATE)
        new["recent"] = new["mean"] = boxes[:, None]
        new["weight"] = [[_trust(score)] for score in quality[:, 0]]
        new["first_time"] = new["last_time"] = time
        new["hits"] = 1
        new["last_quality"] = new["mean_quality"] = quality
        new["record"]["best_score"] = quality[:, 0]
        self.state = np.concatenate([self.state, new], dtype=_STATE)

    def observe(
        self,
        owners: np.ndarray,
        boxes: np.ndarray,
        quality: np.ndarray,
        forecasts: np.ndarray,
        probabilities: np.ndarray,
        time: float,
        step: float,
    ) -> None:
        """Add each of N boxes to the track in (N,) `owners`, where that is not -1.

        Args:
            probabilities: (T, N) how likely each match was.
            step: The seconds since the last frame.
        """
        found = owners, boxes, quality, forecasts, probabilities
        _observe(self.state, self.extent, *found, float(time), float(step))


@compiled
def _forecast(state: np.ndarray, time: float) -> np.ndarray:
    forecasts = np.empty((len(state), _FITS, 4))
    for row, track in enumerate(state):
        for fit, scale in enumerate(_TIME_SCALES):
            reach = _REACH * scale
            seconds = track["lag"][fit] - reach * math.expm1((track["last_time"] - time) / reach)
            slope = seconds / (track["time_variance"][fit] + _MIN_SPREAD**2)
            for edge in range(4):
                shift = track["covariance"][fit, edge] * slope
                forecasts[row, fit, edge] = track["mean"][fit, edge] + shift
    return forecasts


@compiled
def _observe(
    state: np.ndarray,
    extent: np.ndarray,
    owners: np.ndarray,
    boxes: np.ndarray,
    quality: np.ndarray,
    forecasts: np.ndarray,
    probabilities: np.ndarray,
    time: float,
    step: float,
) -> None:
    errors = np.empty((GUESSES, 4))
    for column, row in enumerate(owners):
        if row < 0:
            continue
        track, box = state[row], boxes[column]
        gap, trust = time - track["last_time"], _trust(quality[column, 0])

        for edge in range(4):
            size = max(box[edge % 2 + 2] - box[edge % 2], MIN_SIDE)
            last, usual = track["recent"][0, edge], track["mean"][-1, edge]
            guesses = last, forecasts[row, 1, edge], forecasts[row, -1, edge], usual
            for index, guess in enumerate(guesses):
                errors[index, edge] = (box[edge] - guess) / size
        score, probability = quality[column, 0], probabilities[row, column]
        add_to_record(track["record"], errors, score, probability, gap, step)

        # Weighted least squares, updated in place. Fading is capped, so that a fit still has a
        # direction after a long gap and at a low frame rate.
        for fit, scale in enumerate(_TIME_SCALES):
            track["weight"][fit] = track["weight"][fit] * math.exp(-min(gap / scale, 2)) + trust
            share = trust / track["weight"][fit]
            elapsed = track["lag"][fit] + gap
            track["lag"][fit] = lag = (1 - share) * elapsed
            track["time_variance"][fit] += share * (lag * elapsed - track["time_variance"][fit])
            mean, covariance = track["mean"][fit], track["covariance"][fit]
            for edge in range(4):
                moved = box[edge] - mean[edge]
                mean[edge] += share * moved
                covariance[edge] += share * (lag * moved - covariance[edge])

        rate = max(1 / track["hits"], _MEAN_RATE)
        for edge in range(4):
            size = max(box[edge % 2 + 2] - box[edge % 2], MIN_SIDE)
            error = min(abs(box[edge] - forecasts[row, STEADY_FIT, edge]) / size, 1)
            track["surprise"][edge] += rate * (error - track["surprise"][edge])
            for age in range(_RECENT_BOXES - 1, 0, -1):
                track["recent"][age, edge] = track["recent"][age - 1, edge]
            track["recent"][0, edge] = box[edge]
        for axis in range(2):
            extent[axis] = min(extent[axis], box[axis])
            extent[axis + 2] = max(extent[axis + 2], box[axis + 2])
        for kind, value in enumerate(quality[column]):
            track["mean_quality"][kind] += rate * (value - track["mean_quality"][kind])
            track["last_quality"][kind] = value
        track["last_time"] = time
        track["hits"] += 1


@compiled
def _trust(score: float) -> float:
    """A box with a low score is often cut short by what hides it."""
    return score**2 + 0.01
