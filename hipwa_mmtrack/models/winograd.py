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
# The map's upper and lower halves lead every shape, so each of two threads keeps to its own tiles.
# Passing tiles between cores that share no cache costs more than the method saves. Each lane reads
# its own copy of the kernels, which does not pay for wide layers.
_LANES, _MAX_LANE_CHANNELS = 2, 256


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
        copies = _LANES if conv.in_channels <= _MAX_LANE_CHANNELS else 1
        self.kernels = kernels.view(_IN**2, conv.in_channels, -1).repeat(copies, 1, 1, 1)

    def __call__(self, maps: Tensor) -> Tensor:
        count, channels, height, width = maps.shape
        if height * width < _MIN_PIXELS:
            return nn.Conv2d.forward(self.conv, maps)
        kernels = self.kernels[: torch.get_num_threads()]
        lanes = len(kernels)
        rows, columns = -(-height // (lanes * _OUT)), -(-width // _OUT)
        margins = 0, 0, 1, columns * _OUT - width + 1, 1, lanes * rows * _OUT - height + 1
        padded = F.pad(maps.permute(0, 2, 3, 1), margins)
        tiles = padded.unfold(1, _IN, _OUT).unfold(2, _IN, _OUT).unflatten(1, (lanes, rows))
        tiles = tiles.permute(1, 5, 6, 0, 2, 3, 4)
        result = maps.new_empty(count, lanes, rows, _OUT, columns, _OUT, self.conv.out_channels)
        of_input, of_product = (m.expand(lanes, -1, -1) for m in (self.of_input, self.of_product))
        # A band of tiles at a time: few enough for the cache, and enough to repay reading kernels.
        step = max(channels // (count * columns), 1)
        for band, out in zip(tiles.split(step, 4), result.split(step, 2), strict=True):
            spectra = of_input.bmm(band.reshape(lanes, _IN**2, -1))
            products = spectra.view(lanes, _IN**2, -1, channels) @ kernels
            if self.conv.bias is not None:
                products[:, _IN + 1] += self.conv.bias  # the value at (1, 1) reaches every pixel
            pixels = of_product.bmm(products.flatten(2))
            pixels = pixels.view(lanes, _OUT, _OUT, *band.shape[3:6], -1)
            out.copy_(pixels.permute(3, 0, 4, 1, 5, 2, 6))
        whole = result.view(count, lanes * rows * _OUT, columns * _OUT, -1).permute(0, 3, 1, 2)
        return whole[..., :height, :width].contiguous(memory_format=torch.channels_last)
