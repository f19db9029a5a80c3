"""How far each detection of a frame can be trusted."""

import numpy as np

from hipwa_mmtrack.compiled import compiled

_TINY = 1e-9


@compiled
def detection_quality(detections: np.ndarray) -> np.ndarray:
    """The score of each of (N, 5 or more) xyxy and score, and how much the others hide it.

    Returns:
        (N, 3): the score, the largest IoU with another box, and the largest share of the box that
        is covered by one in front of it, which is one whose bottom edge is lower.
    """
    quality = np.zeros((len(detections), 3))
    for row, box in enumerate(detections):
        quality[row, 0] = box[4]
        area = (box[2] - box[0]) * (box[3] - box[1]) + _TINY
        for other_row, other in enumerate(detections):
            width = min(box[2], other[2]) - max(box[0], other[0])
            height = min(box[3], other[3]) - max(box[1], other[1])
            if width > 0 and height > 0 and row != other_row:
                shared = width * height
                other_area = (other[2] - other[0]) * (other[3] - other[1]) + _TINY
                quality[row, 1] = max(quality[row, 1], shared / (area + other_area - shared))
                if box[3] < other[3]:
                    quality[row, 2] = max(quality[row, 2], shared / area)
    return quality
