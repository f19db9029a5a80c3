"""Making a detector's scores mean the same as other detectors': the chance that a box is right."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, logit


def fit_calibration(scores: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """Platt scaling: the (scale, shift) of the logits that best predicts which boxes are right.

    Args:
        scores: (N,) between 0 and 1.
        right: (N,) booleans.
    """
    logits, signs = logit(scores.clip(1e-6, 1 - 1e-6)), np.where(right, 1, -1)
    fit = minimize(lambda line: -log_expit(signs * (line[0] * logits + line[1])).mean(), [1.0, 0.0])
    return float(fit.x[0]), float(fit.x[1])
