"""mmcv's PyTorch form of deformable attention stores every sample before it sums them.

That is over half of P3AFormer's time on a CPU. In prediction, one weighted look-up does the same.
"""

import torch
from mmcv.ops import multi_scale_deform_attn
from torch import Tensor
from torch.nn import functional as F

stock_attention = multi_scale_deform_attn.multi_scale_deformable_attn_pytorch


def deformable_attention(
    values: Tensor, shapes: Tensor, locations: Tensor, weights: Tensor
) -> Tensor:
    """The (B, Q, heads * C) sums of bilinear samples.

    Args:
        values: (B, pixels, heads, C), level after level.
        shapes: (levels, 2) heights and widths.
        locations: (B, Q, heads, levels, points, 2) x and y, from 0 to 1.
        weights: (B, Q, heads, levels, points).
    """
    if torch.is_grad_enabled():
        return stock_attention(values, shapes, locations, weights)
    batch, _, heads, channels = values.shape
    levels = values.float().split(shapes.prod(1).tolist(), dim=1)
    total = torch.zeros(batch * locations.shape[1] * heads, channels, device=values.device)
    for level, (height, width) in enumerate(shapes.tolist()):
        # With a border of zeros, a sample outside the map needs no mask.
        maps = levels[level].transpose(1, 2).unflatten(2, (height, width))
        table = F.pad(maps, (0, 0, 1, 2, 1, 2)).reshape(-1, channels)
        x, y = (
            (locations[:, :, :, level, :, axis].float() * side + 0.5).clamp_(0, side + 1)
            for axis, side in enumerate((width, height))
        )
        line = width + 3
        starts = torch.arange(batch * heads, device=x.device, dtype=torch.int32)
        corner = y.int() * line + x.int() + starts.view(batch, 1, heads, 1) * (height + 3) * line
        right, lower = x.frac(), y.frac() * weights[:, :, :, level]
        upper = weights[:, :, :, level] - lower
        shares = upper - upper * right, upper * right, lower - lower * right, lower * right
        rows = torch.cat([corner + offset for offset in (0, 1, line, line + 1)], dim=3)
        total += F.embedding_bag(
            rows.flatten(0, 2),
            table,
            mode="sum",
            per_sample_weights=torch.cat(shares, dim=3).flatten(0, 2),
        )
    return total.view(batch, -1, heads * channels).to(values.dtype)


multi_scale_deform_attn.multi_scale_deformable_attn_pytorch = deformable_attention
