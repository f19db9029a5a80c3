"""Between boxes and dense centre heat maps. A cell (i, j) stands for its middle in the image."""

from collections.abc import Sequence

import torch
from mmcv.ops import roi_align
from torch import Tensor

from hipwa_mmtrack.trackers.heat_maps import CELL_OFFSETS, PATCH_SIDE, SPREAD, WINDOW

_MIN_DEVIATION = 0.5  # in cells, so that an object between cells still warms one
_SUMMIT = 0.7  # the share of its peak above which a map's heat locates the centre


def gaussian_targets(boxes: Tensor, shape: Sequence[int], stride: int) -> Tensor:
    """(M, H, W) Gaussians of height 1 at the centres of (M, 4) xyxy boxes in pixels."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / (2 * stride)
    deviations = ((boxes[:, 2:] - boxes[:, :2]) * SPREAD / stride).clamp(min=_MIN_DEVIATION)
    cells = torch.arange(max(shape), device=boxes.device) + 0.5
    profiles = torch.exp(-0.5 * ((cells - centres[..., None]) / deviations[..., None]) ** 2)
    return profiles[:, 1, : shape[0], None] * profiles[:, 0, None, : shape[1]]


def peak_cells(maps: Tensor) -> Tensor:
    """(N,) the highest cell of each (N, H, W) map, as an index into the flattened map."""
    return maps.flatten(1).argmax(1)


def locate(heat: Tensor, sizes: Tensor, stride: int) -> tuple[Tensor, Tensor]:
    """Find each object in its (N, H, W) heat map, given its (N, 2) width and height in pixels.

    Returns:
        (N, 4) xyxy boxes, and the (N, S, S) patches around them that the tracker compares.
    """
    peaks, width = peak_cells(heat), heat.shape[2]
    centres = (torch.stack([peaks % width, peaks // width], dim=1) + 0.5) * stride
    # The centroid of the summit is finer than a cell, and steadier than the highest one.
    patches = _crop(heat, centres, sizes, stride)
    summit = (patches - _SUMMIT * patches.amax((1, 2), keepdim=True)).clamp(min=0)
    profiles = torch.stack([summit.sum(1), summit.sum(2)], dim=1)
    shifts = profiles @ heat.new_tensor(CELL_OFFSETS) / profiles.sum(2).clamp(min=1e-9)
    centres = centres + shifts * sizes
    return _boxes(centres, sizes), _crop(heat, centres, sizes, stride)


def _boxes(centres: Tensor, sizes: Tensor) -> Tensor:
    return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1)


def _crop(heat: Tensor, centres: Tensor, sizes: Tensor, stride: int) -> Tensor:
    own_map = torch.arange(len(heat), device=heat.device)
    regions = torch.column_stack([own_map, _boxes(centres, sizes * WINDOW)])
    return roi_align(heat[:, None].contiguous(), regions, PATCH_SIDE, 1 / stride, 2)[:, 0]
