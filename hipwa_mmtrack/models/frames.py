"""Bringing a source's frame to a network's size."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from mmdet.registry import TRANSFORMS
from mmengine.dataset import Compose
from torch import Tensor

from hipwa_mmtrack.errors import InputError


def fit_frame(
    image: np.ndarray, size: tuple[int, int], device: torch.device
) -> tuple[Tensor, np.ndarray]:
    """Scale an (H, W, 3) frame to fit the (long, short) sides of `size`, keeping its shape.

    Returns:
        A (1, 3, h, w) uint8 tensor, and the (4,) factors from the frame's xyxy to its own.
    """
    if np.shape(size) != (2,):
        raise InputError(f"test_size must be two sides, as in (1920,1088), not {size}")
    sides = np.array(image.shape[1::-1])
    scale = min(max(size) / sides.max(), min(size) / sides.min())
    fitted = np.maximum((sides * scale + 0.5).astype(int), 16)
    # Bilinear sampling skips pixels below half size; above it, it is as good and much faster.
    method = cv2.INTER_AREA if scale < 0.45 else cv2.INTER_LINEAR
    pixels = torch.from_numpy(cv2.resize(image, fitted.tolist(), interpolation=method))
    return pixels.to(device)[None].permute(0, 3, 1, 2), np.tile(fitted / sides, 2)


class DetectorPipeline:
    """Resizes, crops and pads a frame exactly as an mmdet config's test pipeline does.

    Args:
        steps: The pipeline. The steps that load and pack are left out.
        scope: The OpenMMLab package that the steps are from.
    """

    def __init__(self, steps: Sequence[Mapping[str, Any]], scope: str) -> None:
        if "TransformBroadcaster" in str(steps[0]["type"]):  # a tracker's, for each frame
            steps = steps[0]["transforms"]
        self.dtype = np.float32 if steps[0].get("to_float32") else np.uint8
        self.steps = Compose(
            [
                TRANSFORMS.build({"_scope_": scope, **step})
                for step in steps
                if not any(word in str(step["type"]) for word in ("Load", "Pack"))
            ]
        )

    def __call__(
        self, image: np.ndarray, device: torch.device
    ) -> tuple[Tensor, np.ndarray, dict[str, Any]]:
        """Return what `fit_frame` does, and what the steps note for the detector."""
        shape = image.shape[:2]
        meta = self.steps(dict(img=image.astype(self.dtype), img_shape=shape, ori_shape=shape))
        pixels = torch.from_numpy(meta.pop("img")).to(device)[None].permute(0, 3, 1, 2)
        return pixels, np.tile(meta.get("scale_factor", (1.0, 1.0)), 2), meta
