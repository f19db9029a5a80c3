"""What the tools, the API and the hosts need from a tracking model."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from mmengine.structures import InstanceData
from torch import Tensor

from hipwa_mmtrack.models.parts import PartedModel
from hipwa_mmtrack.tracks import Tracks


class Regions(NamedTuple):
    """What a frame's tokens were pooled from: the arguments of `draw_regions`."""

    bodies: np.ndarray
    unions: np.ndarray
    grid: tuple[int, int]
    context: np.ndarray


class FrameResult(NamedTuple):
    """One tracked frame.

    Attributes:
        detections: (N, 6) xyxy in the source's pixels, score and label.
        regions: None unless the model pooled appearance in this frame.
    """

    detections: np.ndarray
    tracks: Tracks
    regions: Regions | None = None


class TrackingModel(PartedModel):
    """Trains on clips, and tracks frame by frame. All state of a video is in `tracker`.

    Attributes:
        tracker: It has `reset(frame_rate)`, which starts a video.
        class_names: The name of each label.
    """

    tracker: Any
    class_names: tuple[str, ...]

    @property
    def device(self) -> torch.device:
        return self.data_preprocessor.device

    @property
    @abstractmethod
    def uses_frames(self) -> bool:
        """Whether frames matter even when the detections are given."""

    @abstractmethod
    def loss(self, inputs: list[Tensor], data_samples: list[InstanceData]) -> dict[str, Tensor]:
        """The losses of a batch of `ClipDataset`'s items."""

    @abstractmethod
    def track(
        self, image: np.ndarray | None, detections: np.ndarray | None, timestamp: float | None
    ) -> FrameResult:
        """Track the next frame.

        Args:
            image: (H, W, 3) uint8 BGR.
            detections: (N, 6) xyxy, score and label, in place of the model's own.
            timestamp: Seconds. None is one frame after the last.
        """

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = "loss") -> Any:
        if mode != "loss":
            raise ValueError(f"mode {mode!r} is not supported: call `track`")
        self.mark_trained()
        return self.loss(inputs, data_samples)
