"""The learned colour term."""

import numpy as np
from mmdet.registry import MODELS
from torch import Tensor, nn

from hipwa_mmtrack.models.hipwa.motion import MotionTerm
from hipwa_mmtrack.trackers import colour_memory, motion_features

_LOGITS = 3
_LOGIT_UNIT = 8


@MODELS.register_module()
class ColourTerm(MotionTerm):
    """Revises the motion term's logits, knowing also how alike each pair's colours are.

    It is a network of the same form, with the same arguments. It is not told the pair's positions:
    with those it learns motion again, and that carries over to real video less well.
    """

    feature_count = motion_features.CONTEXT_COUNT + colour_memory.FEATURE_COUNT + _LOGITS

    def __init__(self, width: int = 64, rounds: int = 2, message: int = 24) -> None:
        super().__init__(width, rounds, message)
        for parameter in self.output.parameters():
            nn.init.zeros_(parameter)  # so that training starts from the motion term's choices

    @staticmethod
    def join(motion: np.ndarray, colours: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """Its features, from the pairs' motion features, colour features and motion logits."""
        context = motion[:, -motion_features.CONTEXT_COUNT :]
        return np.concatenate([context, colours, logits / _LOGIT_UNIT], axis=1, dtype=np.float32)

    def forward(self, features: Tensor, groups: Tensor) -> Tensor:
        return features[:, -_LOGITS:] * _LOGIT_UNIT + super().forward(features, groups)
