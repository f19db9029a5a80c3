"""Checking what a program hands to `Tracker`."""

import math
from typing import Any

import numpy as np
import torch

from hipwa_mmtrack.compiled import compiled
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.limits import MAX_BOXES_PER_FRAME, MAX_IMAGE_SIDE

_MAX_COORDINATE = 1e7
_CAUSES = (
    "a value is not finite",
    f"a value is past the limit of {_MAX_COORDINATE:g}",
    "the box is inverted (it must be x1, y1, x2, y2)",
    "the score is not between 0 and 1",
    "the class is not a whole number from 0",
)


def as_detections(detections: Any) -> np.ndarray:
    """A new (N, 6) float64 array of xyxy, score and label."""
    if isinstance(detections, torch.Tensor):
        detections = detections.detach().cpu().double().numpy()
    try:
        given = np.asarray(detections, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"detections must be an array of numbers: {error}") from error
    if given.shape[:1] == (0,):
        return np.zeros((0, 6))
    if given.ndim != 2 or given.shape[1] not in (5, 6):
        raise InputError(
            "detections must be (N, 5) or (N, 6), as x1, y1, x2, y2, score[, class], "
            f"not {given.shape}"
        )
    if len(given) > MAX_BOXES_PER_FRAME:
        raise InputError(f"{len(given)} detections in a frame; the limit is {MAX_BOXES_PER_FRAME}")
    rows = np.zeros((len(given), 6))
    rows[:, : given.shape[1]] = given
    row, cause = _first_fault(rows)
    if row >= 0:
        raise InputError(f"detections row {row}, {given[row].tolist()}: {_CAUSES[cause]}")
    return rows


@compiled
def _first_fault(rows: np.ndarray) -> tuple[int, int]:
    """A faulty row and its place in `_CAUSES`, or -1 twice."""
    for index, row in enumerate(rows):
        for value in row:
            if not abs(value) <= _MAX_COORDINATE:
                return index, int(math.isfinite(value))
        if row[2] < row[0] or row[3] < row[1]:
            return index, 2
        if not 0 <= row[4] <= 1:
            return index, 3
        if row[5] < 0 or row[5] % 1:
            return index, 4
    return -1, -1


def as_image(frame: Any) -> np.ndarray | None:
    """An (H, W, 3) uint8 array, which may share the frame's memory."""
    if frame is None:
        return None
    image = frame.cpu() if isinstance(frame, torch.Tensor) else np.asarray(frame)
    shape, dtype = tuple(image.shape), str(image.dtype).removeprefix("torch.")
    if dtype != "uint8" or shape[2:] != (3,) or 0 in shape:
        raise InputError(f"the frame must be (height, width, 3) uint8 BGR, not {shape} {dtype}")
    if max(shape) > MAX_IMAGE_SIDE:
        raise InputError(f"the frame is {shape}; the limit is {MAX_IMAGE_SIDE} pixels a side")
    return np.asarray(image)


def as_seconds(timestamp: Any) -> float | None:
    if timestamp is None:
        return None
    try:
        seconds = float(timestamp)
    except TypeError, ValueError:
        seconds = np.nan
    if not np.isfinite(seconds):
        raise InputError(f"the timestamp must be a finite number of seconds, not {timestamp!r}")
    return seconds
