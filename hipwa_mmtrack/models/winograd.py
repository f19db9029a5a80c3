"""3x3 convolutions with a quarter of the multiplications, for CPUs that have only float32.

This is F(4x4, 3x3) of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks". It
rounds too coarsely for half precision. torch's own CPU convolution does every multiplication.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_OUT, _IN = 4, 6  # the sides of a tile
# With fewer channels or pixels, moving the tiles costs more than is saved.
_MIN_CHANNELS, _MIN_PIXELS = 128, 400


def _transforms() -> list[Tensor]:
    """For a flattened input tile, kernel and product, from polynomials' values at five points."""
    points = torch.tensor([0, 1, -1, 2, -2], dtype=torch.float64)

    def evaluation(terms: int) -> Tensor:  # the sixth point is infinity
        powers = torch.vander(points, terms, increasing=True)
        return torch.cat([powers, torch.eye(terms, dtype=points.dtype)[-1:]])

    along_a_side = evaluation(_IN).inverse().T, evaluation(3), evaluation(_OUT).T
    return [torch.kron(each.contiguous(), each.contiguous()).float() for each in along_a_side]


def suits_winograd(conv: nn.Conv2d) -> bool:
    return (
        (conv.kernel_size, conv.padding, conv.padding_mode) == ((3, 3), (1, 1), "zeros")
        and (conv.stride, conv.dilation, conv.groups) == ((1, 1), (1, 1), 1)
        and min(conv.in_channels, conv.out_channels) >= _MIN_CHANNELS
    )


class WinogradForward:
    """Stands in for the `forward` of a convolution whose weights no longer change."""

    def __init__(self, conv: nn.Conv2d) -> None:
        self.conv = conv
        self.of_input, of_kernel, self.of_product = _transforms()
        kernels = of_kernel @ conv.weight.permute(2, 3, 1, 0).reshape(9, -1)
        self.kernels = kernels.view(_IN**2, conv.in_channels, conv.out_channels)

    def __call__(self, maps: Tensor) -> Tensor:
        count, channels, height, width = maps.shape
        if height * width < _MIN_PIXELS:
            return nn.Conv2d.forward(self.conv, maps)
        rows, columns = -(-height // _OUT), -(-width // _OUT)
        margins = 0, 0, 1, columns * _OUT - width + 1, 1, rows * _OUT - height + 1
        padded = F.pad(maps.permute(0, 2, 3, 1), margins)
        tiles = padded.unfold(1, _IN, _OUT).unfold(2, _IN, _OUT).permute(4, 5, 0, 1, 2, 3)
        result = maps.new_empty(count, rows, _OUT, columns, _OUT, self.conv.out_channels)
        # A band of tiles at a time: few enough for the cache, and enough to repay reading kernels.
        step = max(channels // (count * columns), 1)
        for band, out in zip(tiles.split(step, 3), result.split(step, 1), strict=True):
            spectra = (self.of_input @ band.reshape(_IN**2, -1)).view(_IN**2, -1, channels)
            products = spectra @ self.kernels
            if self.conv.bias is not None:
                products[_IN + 1] += self.conv.bias  # the value at (1, 1) reaches every pixel whole
            pixels = (self.of_product @ products.flatten(1)).view(_OUT, _OUT, *band.shape[2:5], -1)
            out.copy_(pixels.permute(2, 3, 0, 4, 1, 5))
        whole = result.view(count, rows * _OUT, columns * _OUT, -1).permute(0, 3, 1, 2)
        return whole[..., :height, :width].contiguous(memory_format=torch.channels_last)
