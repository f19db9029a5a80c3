"""On CUDA, deformable attention and the focal loss call compiled ops, which the stand-in lacks.

Both have a PyTorch form, which they take on the CPU. With the stand-in, they take it everywhere.
"""

from typing import Any

from mmcv import _ext
from mmcv.ops import multi_scale_deform_attn
from mmdet.models.losses import focal_loss
from torch import Tensor
from torch.nn import functional


def focal_loss_of_labels(logits: Tensor, labels: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """mmdet's `sigmoid_focal_loss`, for (N, K) logits and (N,) labels with K as the background."""
    one_hot = functional.one_hot(labels, logits.shape[1] + 1)[:, :-1]
    return focal_loss.py_sigmoid_focal_loss(logits, one_hot, *args, **kwargs)


if _ext.__file__.endswith(".py"):
    multi_scale_deform_attn.IS_CUDA_AVAILABLE = False
    focal_loss.sigmoid_focal_loss = focal_loss_of_labels
