"""One-to-one assignment."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def match(gains: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the pairs above a threshold >= 0 whose total gain is largest."""
    eligible = gains > threshold
    rows, columns = linear_sum_assignment(gains * eligible, maximize=True)
    accepted = eligible[rows, columns]
    return rows[accepted], columns[accepted]
