"""Training the box estimator, by tracking episodes whose true boxes are known."""

from collections import deque
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from mmdet.registry import MODELS
from torch import Tensor

from hipwa_mmtrack.models.hipwa.losses import UNASSOCIATED
from hipwa_mmtrack.models.hipwa.model import HiPWA
from hipwa_mmtrack.models.hipwa.motion_rollout import RolloutTracker
from hipwa_mmtrack.trackers.estimate_features import Subjects
from hipwa_mmtrack.trackers.motion_history import MIN_SIDE
from hipwa_mmtrack.tracks import Tracks

if TYPE_CHECKING:
    from hipwa_mmtrack.datasets.box_episodes import Episode

# So that a crowd counts for little more than a dance.
_SUBJECTS_A_FRAME = 12

Lesson = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(eq=False)
class EstimatorRollout(RolloutTracker):
    """A tracker that notes what its estimator is asked, with the right answers."""

    def lessons(self, episode: "Episode") -> list[Lesson]:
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
class EstimatorLearner(HiPWA):
    """A HiPWA whose training steps teach its estimator, on the items of `BoxEpisodes`.

    Args:
        batch_frames: The frames in a step's sample.
        replay_frames: How many of the last tracked frames that is drawn from.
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
        super().__init__(**kwargs)
        settings = {each.name: getattr(self.tracker, each.name) for each in fields(self.tracker)}
        self.rollout = EstimatorRollout(**settings, label_length=label_length)
        self.batch_frames = batch_frames
        self.replay: deque[Lesson] = deque(maxlen=replay_frames)

    def forward(
        self,
        inputs: Any = None,
        data_samples: Any = None,
        mode: str = "loss",
        episodes: list[Any] | None = None,
    ) -> Any:
        if episodes is None:
            return super().forward(inputs, data_samples, mode)
        self.mark_trained()
        with torch.autocast(self.device.type, enabled=False):
            for episode in filter(None, episodes):
                self.replay += self.rollout.lessons(episode)
        return self._estimator_losses()

    def _estimator_losses(self) -> dict[str, Tensor]:
        if not self.replay:
            return dict(
                loss_box=0 * torch.stack([p.sum() for p in self.estimator.parameters()]).sum()
            )
        drawn = torch.randint(len(self.replay), (self.batch_frames,)).tolist()
        columns = zip(*(self.replay[index] for index in drawn), strict=True)
        tensors = (torch.from_numpy(np.concatenate(each)).to(self.device) for each in columns)
        return self.estimator.loss(*(each.float() for each in tensors))
