"""What each track remembers of its boxes, in a fixed size."""

import numpy as np

# Each track keeps one straight-line fit of its box over time per time scale, in seconds. The short
# ones follow a dancer's turns, and the long ones carry a walker through an occlusion.
TIME_SCALES = np.array([0.07, 0.2, 0.6, 2.0])
RECENT_BOXES = 3
STEADY_FIT = 2
# A fit's velocity shrinks to zero unless its boxes are spread over more than this many seconds.
_MIN_SPREAD = 0.02
# The seconds after which a fit's forecast has nearly come to rest.
_REACH = 5 * TIME_SCALES
# The share of a running mean that one observation replaces, once there have been many.
_MEAN_RATE = 0.1

_FITS = len(TIME_SCALES)
_STATE = np.dtype(
    [
        ("recent", float, (RECENT_BOXES, 4)),  # the last boxes, newest first
        ("mean", float, (_FITS, 4)),  # of the boxes, by a weight that fades with age
        ("weight", float, (_FITS,)),
        ("lag", float, (_FITS,)),  # seconds from the mean time to the last box
        ("time_variance", float, (_FITS,)),
        ("covariance", float, (_FITS, 4)),  # of time and box
        ("first_time", float),
        ("last_time", float),
        ("hits", float),
        ("last_quality", float, (3,)),  # score and crowding
        ("mean_quality", float, (3,)),
        ("surprise", float, (4,)),  # the mean error of the steady fit's forecasts, in box sizes
    ]
)


def box_sizes(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) width, height, width, height: the unit for each edge of (N, 4) boxes. Never zero."""
    return np.maximum(boxes[:, [2, 3, 2, 3]] - boxes[:, [0, 1, 0, 1]], 1e-3)


class MotionHistory:
    """One row of state for each track. Boxes are xyxy in the newest frame's pixels."""

    def __init__(self) -> None:
        self.state = np.zeros(0, _STATE)

    def keep(self, rows: np.ndarray) -> None:
        self.state = self.state[rows]

    def forecast(self, time: float) -> np.ndarray:
        """(T, fits, 4): where each fit expects its track."""
        state = self.state
        gap = (time - state["last_time"])[:, None]
        seconds = state["lag"] - _REACH * np.expm1(-gap / _REACH)
        slope = seconds / (state["time_variance"] + _MIN_SPREAD**2)
        return state["mean"] + state["covariance"] * slope[..., None]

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
        """Append a track for each of (N, 4) boxes, with (N, 3) score and crowding."""
        new = np.zeros(len(boxes), _STATE)
        new["recent"] = new["mean"] = boxes[:, None]
        new["weight"] = _trust(quality)
        new["first_time"] = new["last_time"] = time
        new["hits"] = 1
        new["last_quality"] = new["mean_quality"] = quality
        self.state = np.concatenate([self.state, new], dtype=_STATE)

    def observe(
        self,
        rows: np.ndarray,
        boxes: np.ndarray,
        quality: np.ndarray,
        forecasts: np.ndarray,
        time: float,
    ) -> None:
        """Add a box to each track in `rows`. `forecasts` are those tracks' for this time."""
        state = self.state[rows]
        gap = (time - state["last_time"])[:, None]

        # Weighted least squares, updated in place. Fading is capped, so that a fit still has a
        # direction after a long gap and at a low frame rate.
        trust = _trust(quality)
        state["weight"] = state["weight"] * np.exp(-np.minimum(gap / TIME_SCALES, 2)) + trust
        share = trust / state["weight"]
        elapsed, moved = state["lag"] + gap, boxes[:, None] - state["mean"]
        state["mean"] += share[..., None] * moved
        state["lag"] = lag = (1 - share) * elapsed
        state["time_variance"] += share * (lag * elapsed - state["time_variance"])
        state["covariance"] += share[..., None] * (lag[..., None] * moved - state["covariance"])

        rate = np.maximum(1 / state["hits"], _MEAN_RATE)[:, None]
        error = np.minimum(np.abs(boxes - forecasts[:, STEADY_FIT]) / box_sizes(boxes), 1)
        state["surprise"] += rate * (error - state["surprise"])
        state["mean_quality"] += rate * (quality - state["mean_quality"])
        state["last_quality"] = quality
        state["recent"][:, 1:] = state["recent"][:, :-1]
        state["recent"][:, 0] = boxes
        state["last_time"] = time
        state["hits"] += 1
        self.state[rows] = state


def _trust(quality: np.ndarray) -> np.ndarray:
    """(N, 1): a box with a low score is often cut short by what hides it."""
    return quality[:, :1] ** 2 + 0.01
