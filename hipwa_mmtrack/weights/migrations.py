"""Bringing the weights of earlier formats up to today's.

Format 2 gave the estimator more inputs, after those that it had. With zero weights for the new
ones, an estimator of format 1 gives the same answers as it always did. It is known by its shape,
since the hosts' loaders pass on no version.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional as F

from hipwa_mmtrack.trackers.track_record import RECORD_FEATURES

_FIRST_LAYER = "embed.0.weight"
_FORMAT_1_INPUTS = {"estimator": 76}


def upgrade_part(name: str, state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The state dict of the model's part of this name, in today's format."""
    state = dict(state)
    if _FIRST_LAYER in state and state[_FIRST_LAYER].shape[-1] == _FORMAT_1_INPUTS.get(name):
        state[_FIRST_LAYER] = F.pad(state[_FIRST_LAYER], (0, RECORD_FEATURES))
    return state


def upgrade_optimizer(optimizer: torch.optim.Optimizer) -> None:
    """Widen the moments that an optimizer has just loaded, where their weights were widened."""
    for weights, moments in optimizer.state.items():
        if weights.ndim != 2:
            continue
        inputs = weights.shape[1] - RECORD_FEATURES
        for key, value in moments.items():
            if isinstance(value, Tensor) and value.shape[1:] == (inputs,):
                moments[key] = F.pad(value, (0, RECORD_FEATURES))
