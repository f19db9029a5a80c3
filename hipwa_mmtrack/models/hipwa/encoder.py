"""From a detection's parts, body and union to one token."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from hipwa_mmtrack.models.hipwa.losses import feature_loss
from hipwa_mmtrack.models.hipwa.regions import (
    PyramidPool,
    background_cells,
    split_parts,
    union_boxes,
)


class Encoding(NamedTuple):
    """N detections, encoded.

    Attributes:
        tokens: (N, D).
        regions: (N, 1 + P, D) the projections of the body and then of its parts.
        unions: (N, 4) xyxy. They are the boxes themselves where the union is switched off.
        pooled_unions: (N, C, h, w), or None where it is switched off.
        context: (N,) the share of attention that went to the union rather than the null key.
    """

    tokens: Tensor
    regions: Tensor
    unions: Tensor
    pooled_unions: Tensor | None
    context: Tensor


@MODELS.register_module()
class HierarchicalPartWholeEncoder(nn.Module):
    """Hierarchical part-whole attention (section 3.2 of the paper).

    Args:
        in_channels: The channels of the feature maps.
        strides: The pixels per cell of the maps to pool from, finest first.
        embed_dims: The size D of a token.
        pool_size: The (h, w) that each region is pooled to.
        parts: The (rows, columns) of the grid of parts. None leaves the parts out.
        union: Whether the body and its parts attend to the union.
        neighbour_score: Only detections above this widen a union, so that a token does not
            depend on a detector's score floor.
        margin: The alpha of Eq. 4.
    """

    def __init__(
        self,
        in_channels: int = 256,
        strides: Sequence[int] = (8, 16, 32),
        embed_dims: int = 1024,
        num_heads: int = 8,
        pool_size: tuple[int, int] = (7, 7),
        parts: tuple[int, int] | None = (2, 2),
        union: bool = True,
        neighbour_score: float = 0.5,
        margin: float = 0.3,
    ) -> None:
        super().__init__()
        self.parts, self.neighbour_score, self.margin = parts, neighbour_score, margin
        (rows, columns), (height, width) = parts or (1, 1), pool_size
        self.pool_body = PyramidPool((rows * height, columns * width), strides)
        self.pool_union = PyramidPool((height, width), strides)
        self.project = nn.Sequential(
            nn.Flatten(-3),
            nn.Linear(in_channels * height * width, embed_dims),
            nn.ReLU(),
            nn.Linear(embed_dims, embed_dims),
            nn.ReLU(),
        )
        # Over a single key, attention is constant. The null key lets each head refuse context.
        self.attention = (
            nn.MultiheadAttention(embed_dims, num_heads, add_bias_kv=True, batch_first=True)
            if union
            else None
        )
        self.mlp = nn.Sequential(
            nn.LayerNorm(embed_dims),
            nn.Linear(embed_dims, embed_dims),
            nn.ReLU(),
            nn.Linear(embed_dims, embed_dims),
        )
        region_count = 1 + (rows * columns if parts else 0)
        self.to_token = nn.Sequential(
            nn.Flatten(), nn.Linear(region_count * embed_dims, embed_dims), nn.LayerNorm(embed_dims)
        )

    @property
    def has_feature_loss(self) -> bool:
        """Eq. 4 sets parts against the union, so it needs both."""
        return self.parts is not None and self.attention is not None

    def forward(
        self, maps: Sequence[Tensor], boxes: Tensor, scores: Tensor, frames: Tensor
    ) -> Encoding:
        """Encode N > 0 detections.

        Args:
            maps: (T, C, H, W) for each stride. Further levels are ignored.
            boxes: (N, 4) xyxy, in the pixels that the strides count.
            scores: (N,).
            frames: (N,) the index into T of each box.
        """
        pooled = self.pool_body(maps, boxes, frames)
        if self.parts is None:
            pooled = pooled[:, None]
        else:
            body = F.avg_pool2d(pooled, self.parts)
            pooled = torch.cat([body[:, None], split_parts(pooled, self.parts)], dim=1)
        fused = regions = self.project(pooled)

        unions, pooled_unions, context = boxes, None, torch.zeros_like(scores)
        if self.attention is not None:
            unions = union_boxes(boxes, frames, scores > self.neighbour_score)
            pooled_unions = self.pool_union(maps, unions, frames)
            attended, weights = self._attend(regions, self.project(pooled_unions))
            fused, context = regions + attended, weights[..., 0].mean(1)
        tokens = self.to_token(fused + self.mlp(fused))
        return Encoding(tokens, regions, unions, pooled_unions, context)

    def masked_backgrounds(self, encoding: Encoding, boxes: Tensor) -> Tensor:
        """The pooled unions, (N, C, h, w), with the cells of their own boxes zeroed."""
        assert encoding.pooled_unions is not None
        return encoding.pooled_unions * background_cells(
            boxes, encoding.unions, self.pool_union.size
        )

    def loss(self, regions: Tensor, backgrounds: Tensor) -> Tensor:
        """Eq. 4, from N > 0 boxes' `regions` and their (N, C, h, w) pooled backgrounds."""
        bodies = regions[:, 0]
        parts, _ = self._attend(regions[:, 1:], bodies)
        background, _ = self._attend(regions[:, :1], self.project(backgrounds))
        return feature_loss(bodies, parts, background[:, 0], self.margin)

    def _attend(self, queries: Tensor, key: Tensor) -> tuple[Tensor, Tensor]:
        """Att of (N, Q, D) over one (N, D) key and the null key, and its (N, Q, 2) weights."""
        assert self.attention is not None
        key = key[:, None]
        return self.attention(queries, key, key)
