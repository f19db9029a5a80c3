"""On several CPU threads, torch crashes in the gradient of a narrow, strided 1x1 convolution.

It takes channels-last input and channels that do not fill a vector, as in a slimmed-down ResNet.
"""

from functools import partial

from torch import Tensor, nn

_VECTOR_WIDTH = 16


def unstride_narrow_convolutions(model: nn.Module) -> None:
    """Make each such convolution skip pixels before it runs, which gives the same result."""
    for conv in model.modules():
        if (
            type(conv) is nn.Conv2d
            and (conv.kernel_size, conv.padding) == ((1, 1), (0, 0))
            and conv.stride != (1, 1)
            and conv.in_channels % _VECTOR_WIDTH
        ):
            conv.register_forward_pre_hook(partial(_skip_pixels, conv.stride))
            conv.stride = (1, 1)


def _skip_pixels(stride: tuple[int, ...], conv: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0][..., :: stride[0], :: stride[1]]
