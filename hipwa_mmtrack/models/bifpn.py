"""The BiFPN neck of EfficientDet (Tan et al. 2020)."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmdet.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F


class FusionNode(nn.Module):
    """A mean of maps with learned, non-negative weights, then a separable convolution."""

    def __init__(self, inputs: int, channels: int, norm_cfg: Mapping[str, Any]) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(inputs))
        self.conv = nn.Sequential(
            nn.SiLU(),
            nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False),
            ConvModule(channels, channels, 1, norm_cfg=norm_cfg, act_cfg=None),
        )

    def forward(self, *maps: Tensor) -> Tensor:
        weights = self.weights.relu()
        weights = weights / (weights.sum() + 1e-4)
        return self.conv(sum(weight * each for weight, each in zip(weights, maps, strict=True)))


class BiFPNLayer(nn.Module):
    """One pass from the coarsest level to the finest, and one back."""

    def __init__(self, levels: int, channels: int, norm_cfg: Mapping[str, Any]) -> None:
        super().__init__()
        self.top_down = nn.ModuleList(FusionNode(2, channels, norm_cfg) for _ in range(levels - 1))
        self.bottom_up = nn.ModuleList(
            FusionNode(3 if level < levels - 1 else 2, channels, norm_cfg)
            for level in range(1, levels)
        )

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        middle = list(maps)
        for level in reversed(range(len(maps) - 1)):
            above = F.interpolate(middle[level + 1], size=maps[level].shape[2:])
            middle[level] = self.top_down[level](maps[level], above)
        outputs = [middle[0]]
        for level, node in enumerate(self.bottom_up, start=1):
            skip = [maps[level]] if level < len(maps) - 1 else []
            outputs.append(node(middle[level], _halve(outputs[-1]), *skip))
        return outputs


@MODELS.register_module()
class BiFPNNeck(nn.Module):
    """A weighted, bidirectional feature pyramid.

    Args:
        in_channels: The channels of the backbone's maps.
        start_level: The first of those maps to use.
        num_outs: The levels to give. Those past the backbone's are pooled from its last.
        norm_cfg: Group norm by default, since the frames of one clip make a poor batch.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        out_channels: int,
        start_level: int = 1,
        num_outs: int = 5,
        num_layers: int = 3,
        norm_cfg: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        norm_cfg = norm_cfg or dict(type="GN", num_groups=32)
        self.start_level, self.num_outs = start_level, num_outs
        self.laterals = nn.ModuleList(
            ConvModule(channels, out_channels, 1, norm_cfg=norm_cfg, act_cfg=None)
            for channels in in_channels[start_level:]
        )
        self.layers = nn.Sequential(
            *(BiFPNLayer(num_outs, out_channels, norm_cfg) for _ in range(num_layers))
        )

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        maps = [conv(x) for conv, x in zip(self.laterals, inputs[self.start_level :], strict=True)]
        while len(maps) < self.num_outs:
            maps.append(_halve(maps[-1]))
        return tuple(self.layers(maps))


def _halve(features: Tensor) -> Tensor:
    return F.max_pool2d(features, 3, stride=2, padding=1)
