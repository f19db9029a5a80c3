"""Bringing a source's frame to a network's size."""

import cv2
import numpy as np
import torch
from torch import Tensor


def fit_frame(
    image: np.ndarray, size: tuple[int, int], device: torch.device
) -> tuple[Tensor, np.ndarray]:
    """Scale an (H, W, 3) frame to fit the (long, short) sides of `size`, keeping its shape.

    Returns:
        A (1, 3, h, w) uint8 tensor, and the (4,) factors from the frame's xyxy to its own.
    """
    sides = np.array(image.shape[1::-1])
    scale = min(max(size) / sides.max(), min(size) / sides.min())
    fitted = np.maximum((sides * scale + 0.5).astype(int), 16)
    # Bilinear sampling skips pixels below half size; above it, it is as good and much faster.
    method = cv2.INTER_AREA if scale < 0.45 else cv2.INTER_LINEAR
    pixels = torch.from_numpy(cv2.resize(image, fitted.tolist(), interpolation=method))
    return pixels.to(device)[None].permute(0, 3, 1, 2), np.tile(fitted / sides, 2)
