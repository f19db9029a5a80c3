"""What the models that learn from tracked episodes have in common."""

from collections import deque
from dataclasses import fields
from typing import Any

import torch
from torch import Tensor

from hipwa_mmtrack.models.hipwa.model import HiPWA
lazy from hipwa_mmtrack.datasets.box_episodes import Episode


class EpisodeLearner(HiPWA):
    """A HiPWA whose training steps teach one part, on the items of `BoxEpisodes`.

    The histories come from the tracker itself, so the part learns to cope with its mistakes. Their
    frames go into a replay buffer, and each step trains on a sample of it. If a batch has clips as
    well, they train the other parts as usual.

    Args:
        batch_frames: The frames in a step's sample.
        replay_frames: The frames that the buffer holds.
    """

    def __init__(self, batch_frames: int, replay_frames: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.batch_frames = batch_frames
        self.replay: deque[Any] = deque(maxlen=replay_frames)

    @property
    def tracker_settings(self) -> dict[str, Any]:
        return {each.name: getattr(self.tracker, each.name) for each in fields(self.tracker)}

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
        losses = {} if inputs is None else self.loss(inputs, data_samples)
        with torch.autocast(self.device.type, enabled=False):
            for episode in filter(None, episodes):
                self.replay += self._frames_of(episode)
        if not self.replay:
            parameters = self.parts[self.taught_term].parameters()
            return losses | dict(loss_track=0 * torch.stack([p.sum() for p in parameters]).sum())
        drawn = torch.randint(len(self.replay), (self.batch_frames,)).tolist()
        return losses | self._replay_losses([self.replay[index] for index in drawn])

    def _frames_of(self, episode: Episode) -> list[Any]:
        raise NotImplementedError

    def _replay_losses(self, frames: list[Any]) -> dict[str, Tensor]:
        raise NotImplementedError
