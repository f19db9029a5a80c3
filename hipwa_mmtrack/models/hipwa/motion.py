"""The learned motion term."""

import numpy as np
import torch
from mmdet.registry import MODELS
from torch import Tensor, nn

from hipwa_mmtrack.compiled import compiled
from hipwa_mmtrack.trackers.motion_features import FEATURE_COUNT


@MODELS.register_module()
class MotionTerm(nn.Module):
    """Logits for candidate pairs of a track and a detection, from their boxes alone.

    Args:
        width: The size of a pair's hidden state.
        rounds: How often each pair hears from its rivals for the track and for the detection.
        message: The size of what a pair tells either set of rivals.
    """

    feature_count = FEATURE_COUNT

    def __init__(self, width: int = 128, rounds: int = 2, message: int = 24) -> None:
        super().__init__()
        self.message = message
        self.embed = nn.ModuleList([nn.Linear(self.feature_count, width), nn.Linear(width, width)])
        self.tell = nn.ModuleList(nn.Linear(width, 2 * message) for _ in range(rounds))
        self.listen = nn.ModuleList(nn.Linear(width + 2 * message, width) for _ in range(rounds))
        self.output = nn.Linear(width, 3)

    def forward(self, features: Tensor, groups: Tensor) -> Tensor:
        """Score E > 0 pairs.

        Args:
            features: (E, F), from `candidate_pairs`.
            groups: (2E,), from `rival_groups`.

        Returns:
            (E, 3) logits: for the pair against the track being absent, for the pair against the
            detection being new, and for the detection showing a real object.
        """
        # Calling `forward` skips the search for hooks, which shows when there are few pairs.
        hidden = features
        for layer in self.embed:
            hidden = layer.forward(hidden).relu_()
        count = len(features)
        silence = torch.zeros(2 * count, self.message, device=features.device)
        for tell, listen in zip(self.tell, self.listen, strict=True):
            told = tell.forward(hidden).relu_().float().view_as(silence)
            heard = silence.index_add(0, groups, told).index_select(0, groups).sub_(told)
            hidden = hidden + listen.forward(torch.cat([hidden, heard.view(count, -1)], 1)).relu_()
        return self.output.forward(hidden).float()


@compiled
def rival_groups(tracks: np.ndarray, detections: np.ndarray) -> np.ndarray:
    """(2E,): for each of E > 0 pairs, a number below 2E for its track and one for its detection.

    Tracks and detections never share a number, so that one sum serves both.
    """
    groups = np.empty(2 * len(tracks), np.int64)
    for side, indices in enumerate((tracks, detections)):
        first_place = np.full(indices.max() + 1, -1)
        for pair, index in enumerate(indices):
            if first_place[index] < 0:
                first_place[index] = 2 * pair + side
            groups[2 * pair + side] = first_place[index]
    return groups
