"""One-to-one assignment."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.limits import MAX_BOXES_PER_FRAME


def rank_detections(detections: np.ndarray, min_score: float) -> np.ndarray:
    """The rows to use, by falling score and then by box: the caller's order decides nothing."""
    order = np.lexsort(detections.T[[5, 3, 2, 1, 0, 4]])[::-1]
    order = order[detections[order, 4] > min_score]
    if len(order) > MAX_BOXES_PER_FRAME:  # a detector's own boxes have passed no other check
        raise InputError(
            f"{len(order)} detections in a frame score above min_score, {min_score}; "
            f"the limit is {MAX_BOXES_PER_FRAME}"
        )
    return order


def match(gains: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the pairs above a threshold >= 0 whose total gain is largest."""
    eligible = gains > threshold
    rows, columns = linear_sum_assignment(gains * eligible, maximize=True)
    accepted = eligible[rows, columns]
    return rows[accepted], columns[accepted]
