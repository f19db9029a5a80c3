"""Estimating how the camera moved between frames."""

import cv2
import numpy as np

_LONG_SIDE = 384
_CORNERS = 120
_MIN_INLIERS = 12


class CameraMotion:
    """Follows corners of the background from one small grey frame to the next."""

    def __init__(self) -> None:
        self._previous: tuple[np.ndarray, np.ndarray] | None = None

    def update(self, image: np.ndarray | None, boxes: np.ndarray) -> np.ndarray | None:
        """Take the next BGR frame, and the (N, 4) boxes of what moves in it.

        Returns:
            The (2, 3) similarity from the last frame's pixels to this one's, if one was found.
        """
        previous, self._previous = self._previous, None
        if image is None:
            return None
        grey, scale = _small_grey(image)
        background = np.full_like(grey, 255)
        for left, top, right, bottom in (boxes * scale).clip(0, _LONG_SIDE).astype(int).tolist():
            background[top : bottom + 1, left : right + 1] = 0
        corners = cv2.goodFeaturesToTrack(grey, _CORNERS, 0.01, 10, mask=background)
        if corners is not None and len(corners) >= _MIN_INLIERS:
            self._previous = grey, corners
        if previous is None or previous[0].shape != grey.shape:
            return None

        before, corners = previous
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before, grey, corners, None, winSize=(13, 13))  # type: ignore[call-overload]
        followed = np.asarray(found, bool).ravel()
        if followed.sum() < _MIN_INLIERS:
            return None
        transform, inliers = cv2.estimateAffinePartial2D(
            corners[followed], moved[followed], ransacReprojThreshold=1.0
        )
        if transform is None or inliers.sum() < _MIN_INLIERS:
            return None
        return transform / np.array([1, 1, scale])


def _small_grey(image: np.ndarray) -> tuple[np.ndarray, float]:
    scale = _LONG_SIDE / max(image.shape[:2])
    height, width = (max(round(side * scale), 1) for side in image.shape[:2])
    # Sampling at twice the size and then averaging is nearly as smooth as averaging it all.
    double = cv2.cvtColor(cv2.resize(image, (2 * width, 2 * height)), cv2.COLOR_BGR2GRAY)
    return cv2.resize(double, (width, height), interpolation=cv2.INTER_AREA), scale
