"""Making a model faster for prediction, at the price of its use for training."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmdet.models.backbones.resnet import BasicBlock, Bottleneck, ResNet
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.utils import fuse_conv_bn_eval
from torch.utils._pytree import tree_map_only

from hipwa_mmtrack.models.tracking_model import TrackingModel
from hipwa_mmtrack.models.winograd import WinogradForward, suits_winograd

# The attributes that hold a feature extractor, in every mmdet detector and in `HiPWA`.
_FEATURE_EXTRACTORS = ("backbone", "neck", "trunk")


def prepare_for_inference(model: TrackingModel) -> TrackingModel:
    """Fold batch norm into the convolutions, and run those in the device's fastest precision."""
    fold_batch_norm(model.eval().requires_grad_(False))
    dtype = fastest_dtype(model.device)
    plain_cpu = model.device.type == "cpu" and dtype == torch.float32
    for stack in _feature_stacks(model):
        for conv in stack.modules():
            if type(conv) is nn.Conv2d:
                conv.to(dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
                if plain_cpu and suits_winograd(conv):
                    conv.forward = WinogradForward(conv)  # type: ignore[assignment]
        if dtype != torch.float32:
            stack.forward = partial(_run_autocast, stack, model.device.type, dtype)
    return model


def fold_batch_norm(model: nn.Module) -> None:
    """Fold each batch norm that is known to follow a plain convolution into a copy of it.

    mmcv's `fuse_conv_bn` guesses from the order of attributes and works in place. That spoils a
    convolution that several norms share, as in RTMDet's head.
    """
    for module in list(model.modules()):
        for conv_name, norm_name in _conv_then_norm(module):
            conv, norm = getattr(module, conv_name, None), getattr(module, norm_name, None)
            if type(conv) is nn.Conv2d and isinstance(norm, _BatchNorm):
                setattr(module, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(module, norm_name, nn.Identity())


def fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.float16
    # Without these instructions, bfloat16 is emulated and slower.
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def _conv_then_norm(module: nn.Module) -> list[tuple[str, str]]:
    """The pairs of children where the second, if a norm, takes the first one's output alone."""
    if isinstance(module, ConvModule):
        return [("conv", module.norm_name or "")] if module.order[:2] == ("conv", "norm") else []
    if isinstance(module, ResNet | BasicBlock | Bottleneck):
        return [(f"conv{number}", f"bn{number}") for number in (1, 2, 3)]
    if type(module) is nn.Sequential:
        return list(pairwise(module._modules))
    return []


def _feature_stacks(module: nn.Module) -> Iterator[nn.Module]:
    """The feature extractors and the heads' towers, which take nearly all the time.

    mmdet builds towers of ConvModules, and predicts from them with bare layers. So scores and
    boxes stay in single precision, as do transformers' heads and the association.
    """
    for name, child in module.named_children():
        if name not in _FEATURE_EXTRACTORS and not isinstance(child, ConvModule):
            yield from _feature_stacks(child)
        # Few of mmcv's compiled ops have kernels in half precision.
        elif not any(type(each).__module__.startswith("mmcv.ops") for each in child.modules()):
            yield child


def _run_autocast(
    module: nn.Module, device_type: str, dtype: torch.dtype, *args: Any, **kwargs: Any
) -> Any:
    with torch.autocast(device_type, dtype):
        outputs = type(module).forward(module, *args, **kwargs)
    return tree_map_only(torch.Tensor, torch.Tensor.float, outputs)
