"""A small network for appearance, so that the association works behind any detector."""

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class AppearanceTrunk(nn.Module):
    """One feature map at stride 8.

    It has no normalisation layers. A training batch shows one or two scenes, so batch statistics
    would differ from those of prediction.

    Args:
        channels: The channels of the map.
        blocks: The number of residual blocks at stride 8.
        test_size: The (long, short) sides that a frame is scaled to fit.
    """

    def __init__(
        self, channels: int = 64, blocks: int = 2, test_size: tuple[int, int] = (640, 368)
    ) -> None:
        super().__init__()
        self.test_size = test_size
        # Even kernels keep each cell centred on the pixels that it stands for.
        self.stem = nn.Sequential(
            _conv(3, channels // 2, 6, stride=4),
            nn.ReLU(inplace=True),
            _conv(channels // 2, channels // 2, 3),
            nn.ReLU(inplace=True),
            _conv(channels // 2, channels, 4, stride=2),
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.ReLU(),
                _conv(channels, channels, 3),
                nn.ReLU(inplace=True),
                _conv(channels, channels, 3, gain=0.2),
            )
            for _ in range(blocks)
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        """From (T, 3, H, W) uint8 BGR to a pyramid of one (T, C, H // 8, W // 8) map."""
        features = self.stem(images.to(torch.float32).sub_(114).div_(64))
        for block in self.blocks:
            features = features + block(features)
        return [features]


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1, gain: float = 1) -> nn.Conv2d:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=1)
    nn.init.normal_(conv.weight, std=gain * (2 / (inputs * kernel**2)) ** 0.5)
    return conv
