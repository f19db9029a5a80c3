"""What a tracker reports for one frame."""

from dataclasses import dataclass, field

import numpy as np

NO_DETECTION = -1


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
    _estimates: Tracks | None = field(default=None, repr=False, kw_only=True)

    @property
    def estimates(self) -> Tracks:
        """Where the objects are thought to be. Result files and videos hold these.

        First come the same tracks with steadier boxes. Then come those that are briefly hidden or
        missed, with score 0 and index NO_DETECTION. A tracker with no estimator gives its tracks.
        """
        return self if self._estimates is None else self._estimates

    @property
    def columns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.ids, self.boxes, self.scores, self.labels, self.indices

    def __len__(self) -> int:
        return len(self.ids)
