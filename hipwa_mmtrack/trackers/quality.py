"""How far each detection of a frame can be trusted."""

import numpy as np

from hipwa_mmtrack.compiled import compiled
from hipwa_mmtrack.trackers.overlaps import box_iou, covered_share, shared_area


@compiled
def detection_quality(detections: np.ndarray, stretch: float = 1.0) -> np.ndarray:
    """The score of each of (N, 5 or more) xyxy and score, and how much the others hide it.

    Returns:
        (N, 3): the score times `stretch`, the largest IoU with another box, and the largest share
        of the box that is covered by one in front of it, which is one whose bottom edge is lower.
    """
    quality = np.zeros((len(detections), 3))
    for row, box in enumerate(detections):
        quality[row, 0] = box[4] * stretch
        for other_row, other in enumerate(detections):
            if shared_area(box, other) > 0 and row != other_row:
                quality[row, 1] = max(quality[row, 1], box_iou(box, other))
                if box[3] < other[3]:
                    quality[row, 2] = max(quality[row, 2], covered_share(box, other))
    return quality
