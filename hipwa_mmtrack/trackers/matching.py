"""One-to-one assignment."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def rank_detections(detections: np.ndarray, min_score: float) -> np.ndarray:
    """The rows to use, by falling score and then by box: the caller's order decides nothing."""
    order = np.lexsort(detections.T[[5, 3, 2, 1, 0, 4]])[::-1]
    return order[detections[order, 4] > min_score]


def match(gains: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the pairs above a threshold >= 0 whose total gain is largest."""
    eligible = gains > threshold
    rows, columns = linear_sum_assignment(gains * eligible, maximize=True)
    accepted = eligible[rows, columns]
    return rows[accepted], columns[accepted]
