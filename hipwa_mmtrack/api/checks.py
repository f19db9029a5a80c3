"""Checking what a program hands to `Tracker`."""

from typing import Any

import numpy as np
import torch

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.limits import MAX_BOXES_PER_FRAME, MAX_IMAGE_SIDE

_MAX_COORDINATE = 1e7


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

    scores, labels = rows[:, 4:5], rows[:, 5:]
    for faulty, cause in (
        (~np.isfinite(rows), "a value is not finite"),
        (np.abs(rows) > _MAX_COORDINATE, f"a value is past the limit of {_MAX_COORDINATE:g}"),
        (rows[:, 2:4] < rows[:, :2], "the box is inverted (it must be x1, y1, x2, y2)"),
        ((scores < 0) | (scores > 1), "the score is not between 0 and 1"),
        ((labels < 0) | (labels != labels.round()), "the class is not a whole number from 0"),
    ):
        if faulty.any():
            row = faulty.any(1).argmax()
            raise InputError(f"detections row {row}, {given[row].tolist()}: {cause}")
    return rows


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
    except (TypeError, ValueError):
        seconds = np.nan
    if not np.isfinite(seconds):
        raise InputError(f"the timestamp must be a finite number of seconds, not {timestamp!r}")
    return seconds
