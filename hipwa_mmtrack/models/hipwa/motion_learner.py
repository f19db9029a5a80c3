"""Training the motion term and the colour term, by tracking episodes of known identities."""

from typing import Any

import numpy as np
import torch
from mmdet.registry import MODELS
from torch import Tensor
from torch.nn import functional as F

from hipwa_mmtrack.models.hipwa.episode_learner import EpisodeLearner
from hipwa_mmtrack.models.hipwa.motion import rival_groups
from hipwa_mmtrack.models.hipwa.motion_rollout import Example, RolloutTracker
lazy from hipwa_mmtrack.datasets.box_episodes import Episode


@MODELS.register_module()
class MotionLearner(EpisodeLearner):
    """Teaches the motion term, which so learns to recover from its own mistakes.

    Args:
        guided_episodes: How many episodes an untrained term is given the right matches for.
        label_length: As for `RolloutTracker`.
        prefer_older: Likewise.
    """

    taught_term = "motion"

    def __init__(
        self,
        guided_episodes: int = 200,
        batch_frames: int = 128,
        replay_frames: int = 100_000,
        label_length: int = 15,
        prefer_older: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_frames, replay_frames, **kwargs)
        settings = self.tracker_settings
        settings |= dict(camera_motion=False, estimate_boxes=False)
        settings |= dict(label_length=label_length, prefer_older=prefer_older)
        self.rollout = RolloutTracker(**settings, taught=self.parts[self.taught_term])
        self.guided_episodes = guided_episodes
        self._left_to_guide = 0  # a term that is resumed or fine-tuned can track already

    def mark_trained(self) -> None:
        if self.taught_term not in self.with_weights:
            self._left_to_guide = self.guided_episodes
        super().mark_trained()

    def _frames_of(self, episode: Episode) -> list[Example]:
        self._left_to_guide -= 1
        return self.rollout.run(episode, guided=self._left_to_guide >= 0)

    def _replay_losses(self, examples: list[Example]) -> dict[str, Tensor]:
        indices = (
            _renumber([example.pairs.tracks for example in examples]),
            _renumber([example.pairs.detections for example in examples]),
        )
        tracks, detections, groups, features, right, real = (
            torch.from_numpy(each).to(self.device)
            for each in (
                *indices,
                rival_groups(*indices),
                np.concatenate([example.pairs.features for example in examples]),
                np.concatenate([example.right for example in examples]),
                np.concatenate([example.real for example in examples]),
            )
        )
        logits = self.parts[self.taught_term](features.float(), groups)
        # Whether a detection is real is only asked of the pairs that get matched.
        likely = logits[:, :2].detach().sigmoid().prod(1)
        doubt = F.binary_cross_entropy_with_logits(logits[:, 2], real.float(), likely)
        return dict(
            loss_real=doubt / likely.mean().clamp(min=1e-3),
            loss_track=grouped_choice_loss(logits[:, 0], tracks, right),
            loss_detection=grouped_choice_loss(logits[:, 1], detections, right),
        )


@MODELS.register_module()
class ColourLearner(MotionLearner):
    """Teaches the colour term in the same way, on `PaintedEpisodes`. The motion term stays."""

    taught_term = "colour"


def grouped_choice_loss(logits: Tensor, groups: Tensor, right: Tensor) -> Tensor:
    """Eq. 3 for an edge list: each group picks one of its pairs, or none, whose logit is 0.

    Args:
        logits: (E,).
        groups: (E,) numbered from 0 with no gaps.
        right: (E,) the pairs that may be picked. A group with no such pair has to pick none.
    """
    odds = logits.double().clamp(-200, 200).exp()
    zeros = odds.new_zeros(int(groups.max()) + 1)
    wanted = zeros.index_add(0, groups, odds * right)
    wanted = torch.where(wanted > 0, wanted, 1)
    return (zeros.index_add(0, groups, odds).log1p() - wanted.log()).mean().float()


def _renumber(indices: list[np.ndarray]) -> np.ndarray:
    """Join several frames' indices, so that no two frames share one and none is skipped."""
    starts = np.cumsum([0, *(each.max() + 1 for each in indices[:-1])])
    joined = np.concatenate(indices) + np.repeat(starts, [len(each) for each in indices])
    return np.unique(joined, return_inverse=True)[1]
