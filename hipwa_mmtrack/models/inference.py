"""Making a model faster for prediction, at the price of its use for training."""

from functools import partial
from typing import Any

import torch
from mmcv.cnn import fuse_conv_bn
from torch import nn
from torch.utils._pytree import tree_map_only

from hipwa_mmtrack.models.tracking_model import TrackingModel

# The convolutional stacks, which take nearly all the time. Box decoding and the association stay
# in single precision.
_FAST_MODULES = ("backbone", "neck", "trunk")
_FAST_HEADS = ("MendedCenterNetHead", "YOLOXHead", "RTMDetSepBNHead")


def prepare_for_inference(model: TrackingModel) -> TrackingModel:
    """Fold batch norm into the convolutions, and run those in the device's fastest precision."""
    fuse_conv_bn(model.eval().requires_grad_(False))
    dtype = fastest_dtype(model.device)
    for name, module in model.named_modules():
        if name.rpartition(".")[2] in _FAST_MODULES or type(module).__name__ in _FAST_HEADS:
            for conv in module.modules():
                if isinstance(conv, nn.Conv2d):
                    conv.to(dtype=dtype, memory_format=torch.channels_last)
            if dtype != torch.float32:
                module.forward = partial(_run_autocast, module, model.device.type, dtype)
    return model


def fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.float16
    # Without these instructions, bfloat16 is emulated and slower.
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def _run_autocast(module: nn.Module, device_type: str, dtype: torch.dtype, *inputs: Any) -> Any:
    with torch.autocast(device_type, dtype):
        outputs = type(module).forward(module, *inputs)
    return tree_map_only(torch.Tensor, torch.Tensor.float, outputs)
