"""What the motion term is told about a track and a detection. Nothing depends on image size."""

import math
from typing import NamedTuple

import numpy as np

from hipwa_mmtrack.compiled import compiled, compiled_tuple
from hipwa_mmtrack.trackers.motion_history import MIN_SIDE, STEADY_FIT, MotionHistory
from hipwa_mmtrack.trackers.overlaps import box_iou

# Each detection is paired with this many tracks at most.
_NEAREST = 6
# The scene's common motion is a median, which needs a few objects.
_MIN_CROWD = 3
# A detection is compared with its track's three last boxes, the means of the three slower fits,
# the four forecasts, and the steady forecast moved with the scene.
OWN_REFERENCES = 10
_REFERENCES = OWN_REFERENCES + 1
# The shifts from these are also given as those of the centre and the size.
_MAIN_REFERENCES = (0, 4, 7, 8, 10)
TRACK_FEATURES = 17

# Where each kind of feature starts.
_CENTRES = 4 * _REFERENCES
_OVERLAPS = _CENTRES + 4 * len(_MAIN_REFERENCES)
_TRACK = _OVERLAPS + _REFERENCES
_DETECTION = _TRACK + TRACK_FEATURES
FEATURE_COUNT = _DETECTION + 5
# The last features describe the track and the detection, and not where one is from the other.
CONTEXT_COUNT = FEATURE_COUNT - _TRACK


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
        quality: (N, 3), from `detection_quality`.
        allowed: (N, T) which pairs may match at all.
    """
    state = history.state
    gaps = time - state["last_time"]
    sizes = np.maximum(boxes[:, 2:] - boxes[:, :2], MIN_SIDE)
    steady = forecasts[:, STEADY_FIT].copy()
    tracks, detections, common = _nearest_tracks(state, gaps, steady, boxes, sizes, allowed)
    features = _features(
        state, gaps, forecasts, steady + common, boxes, sizes, quality, tracks, detections
    )
    # The shifts' arcsinh is a signed logarithm: fine near zero, where most of the evidence is.
    # NumPy's own is many times slower than its log, on processors without AVX-512.
    shifts = features[:, :_OVERLAPS]
    np.log(shifts, out=shifts)
    return Pairs(tracks, detections, features)


@compiled_tuple
def _nearest_tracks(
    state: np.ndarray,
    gaps: np.ndarray,
    steady: np.ndarray,
    boxes: np.ndarray,
    sizes: np.ndarray,
    allowed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs' tracks and detections, and the (4,) shift that most objects have in common."""
    tracks = np.empty(_NEAREST * len(boxes), np.int64)
    detections = np.empty_like(tracks)
    # Each track's gate, steady forecast and last box, laid out so that the distances vectorise.
    known = np.empty((9, len(state)))
    step = np.inf
    for row, track in enumerate(state):
        step = min(step, gaps[row])
        known[8, row] = 1.5 + 12 * math.sqrt(gaps[row])
        for edge in range(4):
            known[edge, row], known[4 + edge, row] = steady[row, edge], track["recent"][0, edge]

    distances, smallest = np.empty(len(state)), np.empty(_NEAREST + 1)
    drifts = np.empty((2, len(boxes)))
    count = followed = 0
    for column, box in enumerate(boxes):
        # The summed shifts of the four edges, in box sizes.
        unit = math.sqrt(sizes[column, 0] * sizes[column, 1])
        for row in range(len(state)):
            to_forecast = to_last = 0.0
            for edge in range(4):
                to_forecast += abs(box[edge] - known[edge, row])
                to_last += abs(box[edge] - known[4 + edge, row])
            distance = min(to_forecast, to_last) / unit
            inside = allowed[column, row] & (distance <= known[8, row])
            distances[row] = distance if inside else np.inf

        smallest[:], nearest = np.inf, -1
        for row, distance in enumerate(distances):
            if distance < smallest[_NEAREST]:
                nearest = row if distance < smallest[0] else nearest
                _insert_in_order(smallest, _NEAREST, distance)
        for row, distance in enumerate(distances):
            if distance < smallest[_NEAREST] or row == nearest:  # the nearest even in a tie
                tracks[count], detections[count] = row, column
                count += 1

        if nearest >= 0 and gaps[nearest] == step:
            for axis in range(2):
                near, far = (
                    box[axis] - steady[nearest, axis],
                    box[axis + 2] - steady[nearest, axis + 2],
                )
                _insert_in_order(drifts[axis], followed, (near + far) / 2)
            followed += 1

    # With no frames to measure the camera by, what most objects do stands in for it.
    common = np.zeros(4)
    if followed >= _MIN_CROWD:
        for edge in range(4):
            ordered = drifts[edge % 2]
            common[edge] = (ordered[(followed - 1) // 2] + ordered[followed // 2]) / 2
    return tracks[:count], detections[:count], common


@compiled
def _insert_in_order(values: np.ndarray, place: int, value: float) -> None:
    """Add a value to the ascending `values[:place]`, which then reach one place further."""
    while place > 0 and values[place - 1] > value:
        values[place] = values[place - 1]
        place -= 1
    values[place] = value


@compiled
def _features(
    state: np.ndarray,
    gaps: np.ndarray,
    forecasts: np.ndarray,
    with_scene: np.ndarray,
    boxes: np.ndarray,
    sizes: np.ndarray,
    quality: np.ndarray,
    tracks: np.ndarray,
    detections: np.ndarray,
) -> np.ndarray:
    step = np.inf
    references = reference_boxes(state, forecasts)
    for row in range(len(state)):
        step = min(step, gaps[row])
        for edge in range(4):
            references[row, OWN_REFERENCES, edge] = with_scene[row, edge]
    of_tracks = track_features(state, gaps, step)

    features = np.empty((len(tracks), FEATURE_COUNT), np.float32)
    for pair, out in enumerate(features):
        row, column = tracks[pair], detections[pair]
        box, size = boxes[column], sizes[column]
        for index, reference in enumerate(references[row]):
            for edge in range(4):
                out[4 * index + edge] = 10 * (box[edge] - reference[edge]) / size[edge % 2]
            out[_OVERLAPS + index] = 2 * box_iou(box, reference)
        for place, index in enumerate(_MAIN_REFERENCES):
            for axis in range(2):
                near, far = out[4 * index + axis], out[4 * index + axis + 2]
                out[_CENTRES + 4 * place + axis] = (near + far) / 2
                out[_CENTRES + 4 * place + axis + 2] = far - near
        for index in range(_OVERLAPS):
            out[index] = _exp_of_arcsinh(out[index])
        for index in range(TRACK_FEATURES):
            out[_TRACK + index] = of_tracks[row, index]
        for kind in range(3):
            out[_DETECTION + kind] = 2 * quality[column, kind]
        out[_DETECTION + 3] = min(max(math.log(size[0] / size[1]), -3), 3)
        out[_DETECTION + 4] = half_log(step, 0.01, 1.0)
    return features


@compiled
def _exp_of_arcsinh(value: float) -> float:
    of_size = abs(value) + math.sqrt(1.0 + float(value) * value)
    return of_size if value >= 0 else 1 / of_size


@compiled
def reference_boxes(state: np.ndarray, forecasts: np.ndarray) -> np.ndarray:
    """(T, OWN_REFERENCES + 1, 4): each track's last boxes, means and forecasts, and a spare."""
    references = np.empty((len(state), _REFERENCES, 4))
    for row, track in enumerate(state):
        for edge in range(4):
            for index in range(3):
                references[row, index, edge] = track["recent"][index, edge]
                references[row, 3 + index, edge] = track["mean"][1 + index, edge]
            for fit in range(4):
                references[row, 6 + fit, edge] = forecasts[row, fit, edge]
    return references


@compiled
def track_features(state: np.ndarray, gaps: np.ndarray, step: float) -> np.ndarray:
    """(T, 17), of which the last three describe the whole scene."""
    features, scene = np.empty((len(state), TRACK_FEATURES)), np.zeros(3)
    for row, track in enumerate(state):
        out, gap = features[row], gaps[row]
        # Capped, so that a track that has lived for hours looks like those in training.
        out[0] = half_log(gap, 1e-3, 8.0)
        out[1] = half_log(gap / max(step, 1e-3), 1e-3, 200.0)
        out[2] = half_log(gap + track["last_time"] - track["first_time"], 1e-3, 4.0)
        out[3] = half_log(track["hits"], 1e-3, 60.0)
        for kind in range(3):
            out[4 + kind] = 2 * track["last_quality"][kind]
            out[7 + kind] = 2 * track["mean_quality"][kind]
        for edge in range(4):
            out[10 + edge] = math.log1p(20 * track["surprise"][edge])
        for kind, index in enumerate((10, 11, 7)):
            scene[kind] += out[index] / len(state)
    for out in features:
        for kind in range(3):
            out[14 + kind] = scene[kind]
    return features


@compiled
def half_log(value: float, low: float, high: float) -> float:
    return math.log(min(max(value, low), high)) / 2
