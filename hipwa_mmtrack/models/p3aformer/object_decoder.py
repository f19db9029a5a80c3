"""The object decoder: each query attends to where its own heat map is warm."""

from collections.abc import Callable, Sequence

import torch
from mmdet.models import layers  # by module: MMTracking's mmdet lacks some, and must import us
from torch import Tensor, nn
from torch.nn import functional

_CYCLES = 16  # of the fastest positional wave over the image; the slowest has about half a cycle


class ObjectDecoder(nn.Module):
    """Mask2Former's layers of masked attention, self-attention and FFN, for one image.

    Args:
        mask_threshold: A query sees the cells where its heat is at least this share of its peak.
    """

    def __init__(
        self,
        embed_dims: int,
        num_layers: int = 6,
        num_heads: int = 8,
        feedforward_channels: int = 2048,
        mask_threshold: float = 0.1,
    ) -> None:
        super().__init__()
        self.mask_threshold = mask_threshold
        attention = dict(embed_dims=embed_dims, num_heads=num_heads, batch_first=True)
        self.transformer = layers.Mask2FormerTransformerDecoder(
            num_layers,
            dict(
                self_attn_cfg=attention,
                cross_attn_cfg=attention,
                ffn_cfg=dict(embed_dims=embed_dims, feedforward_channels=feedforward_channels),
            ),
        )
        self.positions = layers.SinePositionalEncoding(
            embed_dims // 2, temperature=2 * _CYCLES, normalize=True, scale=2 * torch.pi * _CYCLES
        )

    def forward(
        self,
        queries: Tensor,
        pixels: Tensor,
        levels: Sequence[Tensor],
        heat_logits: Callable[[Tensor, Tensor], Tensor],
    ) -> list[Tensor]:
        """Refine (N, C) queries.

        Args:
            pixels: The (C, H, W) pixel map.
            levels: (C, h, w) maps, which the layers attend to in turn.
            heat_logits: From queries and a pixel map to their (N, H, W) heat.

        Returns:
            The (N, C) queries before the first layer, and after each.
        """
        state = identity = queries[None]
        stages = [self.transformer.post_norm(queries)]
        for index, layer in enumerate(self.transformer.layers):
            level = levels[index % len(levels)]
            # Logits are linear in the pixel map, so pooling it first saves the full-size maps.
            pooled = functional.adaptive_avg_pool2d(pixels.detach(), (level.size(1), level.size(2)))
            hidden = self.attention_mask(heat_logits(stages[-1], pooled).detach())
            keys, positions = (each.flatten(1).T[None] for each in (level, self.position_of(level)))
            # Positions go into the values too: a query has to learn where it looked.
            state = layer(state, keys, keys + positions, identity, positions, None, hidden)
            stages.append(self.transformer.post_norm(state[0]))
        return stages

    def attention_mask(self, logits: Tensor) -> Tensor:
        """(N, h * w), true where a query may not look. Its peak is always left to it."""
        heat = logits.flatten(1).sigmoid()
        return heat < self.mask_threshold * heat.amax(1, keepdim=True)

    def position_of(self, level: Tensor) -> Tensor:
        """The (C, h, w) code of each cell's place in the image."""
        return self.positions(None, level[None])[0]
