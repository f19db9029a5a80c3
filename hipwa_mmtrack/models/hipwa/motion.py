"""The learned motion term."""

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn

from hipwa_mmtrack.trackers.motion_features import FEATURE_COUNT


@MODELS.register_module()
class MotionTerm(nn.Module):
    """Logits for candidate pairs of a track and a detection, from their boxes alone.

    Args:
        width: The size of a pair's hidden state.
        rounds: How often each pair hears from its rivals for the track and for the detection.
        message: The size of what a pair tells either set of rivals.
    """

    def __init__(self, width: int = 128, rounds: int = 2, message: int = 24) -> None:
        super().__init__()
        self.embed = nn.ModuleList([nn.Linear(FEATURE_COUNT, width), nn.Linear(width, width)])
        self.tell = nn.ModuleList(nn.Linear(width, 2 * message) for _ in range(rounds))
        self.listen = nn.ModuleList(nn.Linear(width + 2 * message, width) for _ in range(rounds))
        self.output = nn.Linear(width, 3)

    def forward(self, features: Tensor, tracks: Tensor, detections: Tensor) -> Tensor:
        """Score E > 0 pairs.

        Args:
            features: (E, F), from `candidate_pairs`.
            tracks: (E,) the index of each pair's track.
            detections: (E,) the index of each pair's detection.

        Returns:
            (E, 3) logits: for the pair against the track being absent, for the pair against the
            detection being new, and for the detection showing a real object.
        """
        hidden = features
        for layer in self.embed:
            hidden = layer(hidden).relu_()
        # Tracks are the even groups and detections the odd, so that one sum serves both.
        groups = torch.stack([2 * tracks, 2 * detections + 1], dim=1).flatten()
        group_count = int(groups.max()) + 1
        for tell, listen in zip(self.tell, self.listen, strict=True):
            told = tell(hidden).relu_().float().view(len(groups), -1)
            totals = told.new_zeros(group_count, told.shape[1]).index_add_(0, groups, told)
            heard = (totals.index_select(0, groups) - told).view(len(hidden), -1)
            hidden = hidden + listen(torch.cat([hidden, heard.to(hidden.dtype)], dim=1)).relu_()
        return self.output(hidden).float()
