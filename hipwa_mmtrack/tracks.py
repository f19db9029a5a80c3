"""What a tracker reports for one frame."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tracks:
    """The objects tracked in one frame.

    Attributes:
        ids: (N,) identities. They count from 1 and are never reused within a video.
        boxes: (N, 4) xyxy in the source's pixels.
        scores: (N,) detection scores.
        labels: (N,) classes, counted from 0.
        indices: (N,) the row of the frame's detections that each track took.
    """

    ids: np.ndarray
    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray
    indices: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)
