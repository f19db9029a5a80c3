"""The stand-in for `mmcv._ext`: RoIAlign and NMS, with mmcv's calling conventions."""

from collections.abc import Callable
from typing import NoReturn

import torch
import torchvision
from torch import Tensor

_AVERAGE_POOLING = 1


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    boxes = boxes.float() + torch.tensor([0, 0, offset, offset], device=boxes.device)
    return torchvision.ops.nms(boxes, scores.float(), iou_threshold)


def roi_align_forward(
    features: Tensor,
    rois: Tensor,
    output: Tensor,
    argmax_y: Tensor,
    argmax_x: Tensor,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    if pool_mode != _AVERAGE_POOLING:
        _refuse("roi_align with max pooling")
    grid = (spatial_scale, aligned_height, aligned_width)
    output.copy_(
        torch.ops.torchvision.roi_align(
            features.float(), rois.float(), *grid, sampling_ratio, aligned
        )
    )


def roi_align_backward(
    grad_output: Tensor,
    rois: Tensor,
    argmax_y: Tensor,
    argmax_x: Tensor,
    grad_input: Tensor,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    grid = (spatial_scale, aligned_height, aligned_width)
    grad_input.copy_(
        torch.ops.torchvision._roi_align_backward(
            grad_output.float(), rois.float(), *grid, *grad_input.shape, sampling_ratio, aligned
        )
    )


def _refuse(op: str) -> NoReturn:
    raise NotImplementedError(
        f"The op {op} needs compiled mmcv, and this is mmcv-lite. Build mmcv 2.1.0 as "
        "docs/install.md describes, or see https://mmcv.readthedocs.io/en/latest/get_started/"
        "installation.html"
    )


def __getattr__(op: str) -> Callable[..., NoReturn]:
    """mmcv checks on import that every op exists, so the others fail only when called."""
    if op.startswith("__"):
        raise AttributeError(op)
    return lambda *args, **kwargs: _refuse(op)
