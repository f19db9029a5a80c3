"""The regions of a detection, and pooling them from feature maps."""

from collections.abc import Sequence

import torch
from mmcv.ops import RoIAlign
from torch import Tensor, nn

# A box is pooled from the level on which its side spans closest to this many cells.
_CELLS_PER_SIDE = 10


def union_boxes(boxes: Tensor, frames: Tensor, confident: Tensor) -> Tensor:
    """Enclose each box together with the confident boxes of its frame that overlap it.

    Args:
        boxes: (N, 4) xyxy.
        frames: (N,) the frame of each box.
        confident: (N,) which boxes may widen another's union.

    Returns:
        (N, 4) xyxy. A box with no neighbour is its own union.
    """
    if len(boxes) == 0:
        return boxes
    own, other = boxes[:, None], boxes[None]
    overlap = ((other[..., :2] < own[..., 2:]) & (other[..., 2:] > own[..., :2])).all(-1)
    neighbours = overlap & confident & (frames[:, None] == frames)
    members = torch.where(neighbours[..., None], other, own)
    members = torch.cat([own, members], dim=1)
    return torch.cat([members[..., :2].amin(1), members[..., 2:].amax(1)], dim=1)


def split_parts(pooled: Tensor, grid: tuple[int, int]) -> Tensor:
    """Cut (N, C, rows * h, columns * w) into (N, rows * columns, C, h, w), in reading order."""
    cut = pooled.unflatten(3, (grid[1], -1)).unflatten(2, (grid[0], -1))
    return cut.permute(0, 2, 4, 1, 3, 5).flatten(1, 2)


def background_cells(boxes: Tensor, unions: Tensor, size: Sequence[int]) -> Tensor:
    """Mark the cells of each union, cut into `size` (h, w), whose centres are outside its box.

    Returns:
        (N, 1, h, w) booleans.
    """

    def inside(axis: int, cells: int) -> Tensor:
        steps = (torch.arange(cells, device=boxes.device) + 0.5) / cells
        centres = torch.lerp(unions[:, axis, None], unions[:, axis + 2, None], steps)
        return (centres >= boxes[:, axis, None]) & (centres < boxes[:, axis + 2, None])

    return ~(inside(1, size[0])[:, None, :, None] & inside(0, size[1])[:, None, None, :])


class PyramidPool(nn.Module):
    """RoIAlign from the level that suits each box.

    Args:
        size: The output's (h, w).
        strides: The pixels per cell of each level to use, finest first.
    """

    def __init__(self, size: tuple[int, int], strides: Sequence[int]) -> None:
        super().__init__()
        self.size = size
        self.levels = nn.ModuleList(RoIAlign(size, 1 / stride) for stride in strides)
        self.log_sides: Tensor
        self.register_buffer("log_sides", (torch.tensor(strides) * _CELLS_PER_SIDE).log(), False)

    def forward(self, maps: Sequence[Tensor], boxes: Tensor, frames: Tensor) -> Tensor:
        """Pool (N, 4) xyxy boxes from the (T, C, H, W) maps of their frames, as (N, C, h, w)."""
        rois = torch.column_stack([frames, boxes])
        if len(self.levels) == 1:
            return self.levels[0](_for_roi_align(maps[0]), rois)
        log_side = (boxes[:, 2:] - boxes[:, :2]).clamp(min=1).log().mean(1)
        level_of = (log_side[:, None] - self.log_sides).abs().argmin(1)
        pooled = rois.new_zeros(len(rois), maps[0].shape[1], *self.size)
        for level, pool in enumerate(self.levels):
            (rows,) = torch.where(level_of == level)
            if len(rows):
                pooled[rows] = pool(_for_roi_align(maps[level]), rois[rows])
        return pooled


def _for_roi_align(features: Tensor) -> Tensor:
    """Compiled mmcv reads raw memory, and half precision would blur the boxes' coordinates."""
    return features.to(torch.float32, memory_format=torch.contiguous_format).contiguous()
