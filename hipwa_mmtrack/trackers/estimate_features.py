"""Which tracks get an estimated box, and what the estimator is told about each."""

import math
from typing import NamedTuple

import numpy as np

from hipwa_mmtrack.compiled import compiled, compiled_tuple
from hipwa_mmtrack.trackers.motion_features import (
    OWN_REFERENCES,
    TRACK_FEATURES,
    half_log,
    reference_boxes,
    track_features,
)
from hipwa_mmtrack.trackers.motion_history import MIN_SIDE, STEADY_FIT
from hipwa_mmtrack.trackers.overlaps import box_iou, covered_share
from hipwa_mmtrack.trackers.track_record import RECORD_FEATURES, record_features
from hipwa_mmtrack.tracks import NO_DETECTION

# A track with no box to show counts as hidden if shown boxes cover this share of its forecast.
_MIN_COVER = 0.4
# Otherwise the detector may have missed it for up to this many seconds, unless it is within this
# many of its widths of the scene's edge. There it has more likely left.
_MAX_MISS, _MIN_MARGIN = 0.34, 0.5
# A track is carried for this many times its proof at most, since false ones have little.
_CARRY = 2.0

# Where each kind of feature starts.
_TRACK = 4 * OWN_REFERENCES
_COVERS = _TRACK + TRACK_FEATURES
_REST = _COVERS + 12
_RECORD = _REST + 7
FEATURE_COUNT = _RECORD + RECORD_FEATURES


class Subjects(NamedTuple):
    """M tracks whose box is to be estimated: the shown ones, and then those that may be hidden.

    Attributes:
        rows: (M,) of the tracks.
        columns: (M,) of the detections that they are shown with, or NO_DETECTION.
        anchors: (M, 4) those detections' boxes, or else forecasts.
        offsets: (M, OWN_REFERENCES, 4) from the anchor to the track's last boxes, means and
            forecasts: of the centre's x and y, the width and the height, in the anchor's sizes.
        features: (M, FEATURE_COUNT).
    """

    rows: np.ndarray
    columns: np.ndarray
    anchors: np.ndarray
    offsets: np.ndarray
    features: np.ndarray


@compiled_tuple
def find_subjects(
    state: np.ndarray,
    forecasts: np.ndarray,
    extent: np.ndarray,
    weak_for: np.ndarray,
    boxes: np.ndarray,
    quality: np.ndarray,
    owners: np.ndarray,
    shown: np.ndarray,
    time: float,
    step: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Subjects`, once the histories have taken the frame's N detections.

    Args:
        extent: As in `MotionHistory`.
        weak_for: (T,) from `Roster.weak_for`.
        owners: (N,) the track that took each detection, or -1.
        shown: The detections that are shown, in the order to give their tracks.
        step: The seconds since the last frame.
    """
    gaps, heights = np.empty(len(state)), np.empty(len(state))
    for row, track in enumerate(state):
        gaps[row] = time - track["last_time"]
        heights[row] = max(track["mean"][STEADY_FIT, 3] - track["mean"][STEADY_FIT, 1], MIN_SIDE)
    rows, columns, anchors = _choose(state, forecasts, extent, gaps, weak_for, boxes, owners, shown)
    references, of_tracks = reference_boxes(state, forecasts), track_features(state, gaps, step)
    of_records = record_features(state["record"], heights)

    offsets = np.empty((len(rows), OWN_REFERENCES, 4), np.float32)
    features = np.zeros((len(rows), FEATURE_COUNT), np.float32)
    for place, row in enumerate(rows):
        out, anchor = features[place], anchors[place]
        sides = max(anchor[2] - anchor[0], MIN_SIDE), max(anchor[3] - anchor[1], MIN_SIDE)
        for index in range(OWN_REFERENCES):
            for axis in range(2):
                near = (references[row, index, axis] - anchor[axis]) / sides[axis]
                far = (references[row, index, axis + 2] - anchor[axis + 2]) / sides[axis]
                offsets[place, index, axis] = (near + far) / 2
                offsets[place, index, axis + 2] = far - near
            for kind in range(4):
                out[4 * index + kind] = _soften(10 * offsets[place, index, kind])
        for index in range(TRACK_FEATURES):
            out[_TRACK + index] = of_tracks[row, index]
        for index in range(RECORD_FEATURES):
            out[_RECORD + index] = of_records[row, index]

        for column, box in enumerate(boxes):
            owner, share = owners[column], covered_share(anchor, box)
            if share == 0 or owner == row:
                continue
            # A box of no track, or of a newer one, may be the hidden object itself.
            if owner < 0 or state[owner]["first_time"] > state[row]["last_time"]:
                at = _REST + (owner < 0)
                out[at] = max(out[at], 2 * box_iou(anchor, box))
            if owner >= 0:
                out[_REST + 2] = min(out[_REST + 2] + share, 2)
                # The box that covers most from the front, and the one from behind.
                at = _COVERS + 6 * (box[3] <= anchor[3])
                if 2 * share > out[at]:
                    out[at], out[at + 1] = 2 * share, 2 * quality[column, 0]
                    for edge in range(4):
                        shift = (box[edge] - anchor[edge]) / sides[edge % 2]
                        out[at + 2 + edge] = _soften(2 * shift)
        out[_REST + 3] = columns[place] != NO_DETECTION
        out[_REST + 4] = min(max(math.log(sides[0] / sides[1]), -3), 3)
        out[_REST + 5] = half_log(step, 0.01, 1.0)
        out[_REST + 6] = math.log1p(10 * min(weak_for[row], 1))
    return rows, columns, anchors, offsets, features


@compiled
def _choose(
    state: np.ndarray,
    forecasts: np.ndarray,
    extent: np.ndarray,
    gaps: np.ndarray,
    weak_for: np.ndarray,
    boxes: np.ndarray,
    owners: np.ndarray,
    shown: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, columns = np.empty(len(state), np.int64), np.full(len(state), NO_DETECTION)
    anchors, is_shown = np.empty((len(state), 4)), np.zeros(len(state), np.bool_)
    for place, column in enumerate(shown):
        rows[place], columns[place], is_shown[owners[column]] = owners[column], column, True
        for edge in range(4):
            anchors[place, edge] = boxes[column, edge]

    count = len(shown)
    for row, track in enumerate(state):
        if is_shown[row] or weak_for[row] > _CARRY * track["record"]["proof"]:
            continue
        # The forecast's size would shrink on, as the last boxes did while they were being hidden.
        forecast, mean = forecasts[row, STEADY_FIT], track["mean"][STEADY_FIT]
        for axis in range(2):
            centre, side = (forecast[axis] + forecast[axis + 2]) / 2, mean[axis + 2] - mean[axis]
            anchors[count, axis], anchors[count, axis + 2] = centre - side / 2, centre + side / 2
        cover = 0.0
        for column in shown:
            cover += covered_share(anchors[count], boxes[column])
        if cover > _MIN_COVER or (gaps[row] < _MAX_MISS and _well_inside(anchors[count], extent)):
            rows[count] = row
            count += 1
    return rows[:count], columns[:count], anchors[:count]


@compiled
def _well_inside(box: np.ndarray, extent: np.ndarray) -> bool:
    room = min(box[0] - extent[0], box[1] - extent[1], extent[2] - box[2], extent[3] - box[3])
    return room > _MIN_MARGIN * (box[2] - box[0])


@compiled
def _soften(value: float) -> float:
    """Linear near zero and slow far from it, as a signed logarithm is, for one square root."""
    return value / math.sqrt(1 + abs(value))
