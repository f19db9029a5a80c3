"""Pixel-wise propagation: the last frame's feature maps, carried along the flow into this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from mmdet.registry import MODELS
from torch import Tensor
from torch.nn import functional

from hipwa_mmtrack.errors import InputError

_MIN_FLOW_SIDE = 64  # OpenCV's coarsest level has to hold a patch


class FrameFeatures(NamedTuple):
    """A batch of frames: (B, 3, H, W) uint8 BGR, and their (B, C, h, w) maps, finest first."""

    images: Tensor
    pyramid: Sequence[Tensor]


@MODELS.register_module()
@dataclass
class PixelWisePropagation:
    """Fuses the pyramids of two frames. It has no weights, and fits any detector.

    Attributes:
        strides: The stride of each level of the pyramid.
    """

    strides: Sequence[int] = (4, 8, 16, 32)

    def __call__(self, current: FrameFeatures, previous: FrameFeatures) -> tuple[Tensor, ...]:
        """The current pyramid, with the previous one fused in."""
        if len(current.pyramid) != len(self.strides):
            raise InputError(
                f"the detector has {len(current.pyramid)} feature maps, but the propagation's "
                f"strides are {list(self.strides)}"
            )
        flow = backward_flow(current.images, previous.images)
        return tuple(
            fuse(now, warp(before, flow_in_cells(flow, stride, now.shape[-2:])))
            for now, before, stride in zip(
                current.pyramid, previous.pyramid, self.strides, strict=True
            )
        )


def backward_flow(images: Tensor, previous: Tensor) -> Tensor:
    """(B, 2, H, W): the x and y in pixels from each pixel to where it was, by OpenCV's DIS."""
    height, width = images.shape[-2:]
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flows = [
        estimator.calc(_grey(now), _grey(before), None)[:height, :width]  # type: ignore[call-overload]
        for now, before in zip(images, previous, strict=True)
    ]
    return torch.from_numpy(np.stack(flows)).to(images.device).permute(0, 3, 1, 2)


def flow_in_cells(flow: Tensor, stride: int, shape: Sequence[int]) -> Tensor:
    """Average an image's flow over the (h, w) cells of a map, which may reach past the image."""
    padding = (0, shape[1] * stride - flow.shape[3], 0, shape[0] * stride - flow.shape[2])
    return functional.avg_pool2d(functional.pad(flow, padding, "replicate"), stride) / stride


def warp(maps: Tensor, flow: Tensor) -> Tensor:
    """Read (B, C, h, w) maps at each cell plus its (B, 2, h, w) flow. Edges are repeated."""
    height, width = maps.shape[-2:]
    xs, ys = (torch.arange(side, device=flow.device) + 0.5 for side in (width, height))
    grid = torch.stack([(xs + flow[:, 0]) / width, (ys[:, None] + flow[:, 1]) / height], dim=-1)
    return functional.grid_sample(
        maps.float(), 2 * grid - 1, padding_mode="border", align_corners=False
    )


def similarity_weights(maps: Tensor, others: Tensor) -> Tensor:
    """Eq. 1: (B, 1, h, w), the exponential of each pixel's cosine similarity."""
    return functional.cosine_similarity(maps, others, dim=1).exp()[:, None]


def fuse(current: Tensor, warped: Tensor) -> Tensor:
    """The weighted mean of two maps. By Eq. 1, the current one's own weight is e."""
    current = current.float()
    weights = similarity_weights(current, warped)
    return current.lerp(warped, weights / (weights + torch.e))


def _grey(image: Tensor) -> np.ndarray:
    grey = cv2.cvtColor(image.permute(1, 2, 0).cpu().numpy(), cv2.COLOR_BGR2GRAY)
    return np.pad(grey, [(0, max(_MIN_FLOW_SIDE - side, 0)) for side in grey.shape], "edge")
