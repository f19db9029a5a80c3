"""Training the box estimator, by tracking episodes whose true boxes are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from mmdet.registry import MODELS
from torch import Tensor

from hipwa_mmtrack.models.hipwa.episode_learner import EpisodeLearner
from hipwa_mmtrack.models.hipwa.losses import UNASSOCIATED
from hipwa_mmtrack.models.hipwa.motion_rollout import RolloutTracker
from hipwa_mmtrack.trackers.estimate_features import Subjects
from hipwa_mmtrack.trackers.motion_history import MIN_SIDE
from hipwa_mmtrack.tracks import Tracks
lazy from hipwa_mmtrack.datasets.box_episodes import Episode

# So that a crowd counts for little more than a dance.
_SUBJECTS_A_FRAME = 12

Lesson = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(eq=False)
class EstimatorRollout(RolloutTracker):
    """A tracker that notes what its estimator is asked, with the right answers."""

    def lessons(self, episode: Episode) -> list[Lesson]:
        """For each frame with tracks, the arguments of `BoxEstimator.loss`."""
        self._truth = episode.truth
        self._lessons: list[Lesson] = []
        self.run(episode, guided=False)
        return self._lessons

    def _estimate(self, subjects: Subjects, shown: Tracks) -> Tracks:
        # A shown track should fit the object that its detection is on, even after a swap.
        detected = np.append(self._true_ids, UNASSOCIATED)[subjects.columns]
        objects = np.array(self._identities)[subjects.rows]
        objects[np.isin(objects, detected)] = UNASSOCIATED  # another track shows it already
        objects = np.where(detected == UNASSOCIATED, objects, detected)

        truth = self._truth[self._roster.frame]
        places, found = (objects[:, None] == truth[:, 5]).nonzero()
        anchors = subjects.anchors[places]
        sides = np.tile(anchors[:, 2:] - anchors[:, :2], 2).clip(MIN_SIDE)
        wanted = np.full((len(objects), 4), np.nan, np.float32)
        wanted[places] = (truth[found, :4] - anchors) / sides
        kept = np.random.permutation(len(objects))[:_SUBJECTS_A_FRAME]
        features = subjects.features[kept].astype(np.float16)
        self._lessons.append((features, subjects.offsets[kept], wanted[kept]))
        return shown


@MODELS.register_module()
class EstimatorLearner(EpisodeLearner):
    """Teaches the estimator. The motion term stays.

    Args:
        label_length: As for `RolloutTracker`.
    """

    taught_term = "estimator"

    def __init__(
        self,
        batch_frames: int = 64,
        replay_frames: int = 300_000,
        label_length: int = 8,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_frames, replay_frames, **kwargs)
        self.rollout = EstimatorRollout(**self.tracker_settings, label_length=label_length)

    def _frames_of(self, episode: Episode) -> list[Lesson]:
        return self.rollout.lessons(episode)

    def _replay_losses(self, lessons: list[Lesson]) -> dict[str, Tensor]:
        columns = zip(*lessons, strict=True)
        tensors = (torch.from_numpy(np.concatenate(each)).to(self.device) for each in columns)
        return self.estimator.loss(*(each.float() for each in tensors))
