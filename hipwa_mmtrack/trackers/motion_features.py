"""What the motion term is told about a track and a detection. Nothing depends on image size."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from hipwa_mmtrack.geometry import iou
from hipwa_mmtrack.trackers.motion_history import STEADY_FIT, MotionHistory, box_sizes

FEATURE_COUNT = 97
# Each detection is paired with this many tracks at most.
_NEAREST = 6
# The scene's common motion is a median, which needs a few objects.
_MIN_CROWD = 3
# From the shifts of four edges to those of the centre and the size.
_CENTRE_AND_SIZE = np.array(
    [[0.5, 0, -1, 0], [0, 0.5, 0, -1], [0.5, 0, 1, 0], [0, 0.5, 0, 1]], np.float32
)


class Pairs(NamedTuple):
    """E candidate matches: the row of the track, that of the detection, and (E, F) features."""

    tracks: np.ndarray
    detections: np.ndarray
    features: np.ndarray


def candidate_pairs(
    history: MotionHistory,
    forecasts: np.ndarray,
    boxes: np.ndarray,
    quality: np.ndarray,
    allowed: np.ndarray,
    time: float,
) -> Pairs:
    """Pair each detection with its nearest tracks, inside a gate that widens with time.

    Args:
        history: Of T > 0 tracks.
        forecasts: (T, fits, 4), from `history.forecast(time)`.
        boxes: (N > 0, 4) detections.
        quality: (N, 3) their score and crowding.
        allowed: (N, T) which pairs may match at all.
    """
    state, sizes = history.state, box_sizes(boxes)
    gap = time - state["last_time"]
    step = gap.min()
    steady = forecasts[:, STEADY_FIT]

    # The summed shifts of the four edges, in box sizes.
    distance = np.minimum(
        cdist(boxes, steady, "cityblock"), cdist(boxes, state["recent"][:, 0], "cityblock")
    )
    distance /= np.sqrt(sizes[:, :1] * sizes[:, 1:2])
    distance[~allowed | (distance > 1.5 + 12 * np.sqrt(gap))] = np.inf
    nearest = distance.argmin(1)
    if len(state) > _NEAREST:
        cutoff = np.partition(distance, _NEAREST, axis=1)[:, _NEAREST, None]
        near = distance < cutoff
        near[np.arange(len(boxes)), nearest] = np.isfinite(distance.min(1))  # even in a tie
    else:
        near = distance < np.inf
    detections, tracks = near.nonzero()

    # With no frames to measure the camera by, what most objects do stands in for it.
    followed = (gap[nearest] == step) & near.any(1)
    errors = (boxes - steady[nearest])[followed]
    common = np.zeros(4)
    if len(errors) >= _MIN_CROWD:
        common[:2] = common[2:] = _median(errors[:, :2] + errors[:, 2:]) / 2

    references = np.concatenate(
        [state["recent"], state["mean"][:, 1:], forecasts, (steady + common)[:, None]], axis=1
    )[tracks]
    own, size = boxes[detections, None], sizes[detections]
    shifts = ((own - references) / size[:, None]).astype(np.float32)
    columns = shifts.shape[1] * 4

    of_track = np.empty((len(state), 17), np.float32)
    of_track[:, 0] = gap
    of_track[:, 1] = gap / max(step, 1e-3)
    of_track[:, 2] = time - state["first_time"]
    of_track[:, 3] = state["hits"]
    # Capped, so that a track that has lived for hours looks like those in training.
    of_track[:, :4] = np.log(of_track[:, :4].clip(1e-3, [8, 200, 4, 60])) / 2
    of_track[:, 4:7] = state["last_quality"] * 2
    of_track[:, 7:10] = state["mean_quality"] * 2
    of_track[:, 10:14] = np.log1p(20 * state["surprise"])
    of_track[:, 14:16] = of_track[:, 10:12].mean(0)
    of_track[:, 16] = state["mean_quality"][:, 0].mean() * 2

    features = np.concatenate(
        [
            shifts.reshape(-1, columns),
            (shifts[:, [0, 4, -4, -3, -1]] @ _CENTRE_AND_SIZE).reshape(-1, 20),
            iou(own, references) * 2,
            of_track[tracks],
            quality[detections] * 2,
            np.log(size[:, :1] / size[:, 1:2]).clip(-3, 3),
            np.full((len(tracks), 1), np.log(np.clip(step, 0.01, 1)) / 2),
        ],
        axis=1,
        dtype=np.float32,
    )
    # A signed logarithm: fine near zero, where most of the evidence is.
    features[:, : columns + 20] = np.arcsinh(10 * features[:, : columns + 20])
    return Pairs(tracks, detections, features)


def _median(values: np.ndarray) -> np.ndarray:
    """Along the first axis. `np.median` takes ten times as long on a few values."""
    ordered = np.sort(values, axis=0)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
