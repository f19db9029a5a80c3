"""What the tools, the API and the hosts need from a tracking model."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from mmengine.structures import InstanceData
from torch import Tensor

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.models.detection import DetectorPass
from hipwa_mmtrack.models.frames import DetectorPipeline, fit_frame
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
        test_size: The (long, short) sides that a frame is scaled to fit for the detector.
        test_pipeline: Takes the place of `test_size`, for a detector that was trained elsewhere.
        chosen_labels: The classes to track. None is all of them.
        predict: Tracks in a host's batch. hosts/ supplies it.
    """

    detector: Any
    tracker: Any
    class_names: tuple[str, ...]
    test_size: tuple[int, int]
    test_pipeline: DetectorPipeline | None = None
    chosen_labels: Sequence[int] | None = None
    predict: ClassVar[Callable[..., Any]]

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

    def run_detector(self, image: np.ndarray | None) -> tuple[DetectorPass, np.ndarray]:
        """Start the detector on a frame.

        Returns:
            Its pass, and the (4,) factors from the frame's xyxy to those of the pass.
        """
        if self.detector is None or image is None:
            missing = "detector in the config" if self.detector is None else "frames to detect in"
            raise InputError(f"there are no detections, and no {missing}: pass --detections")
        self.require_weights("detector")
        if self.test_pipeline is not None:
            images, factors, meta = self.test_pipeline(image, self.device)
            return DetectorPass(self.detector, images, meta), factors
        images, factors = fit_frame(image, self.test_size, self.device)
        return DetectorPass(self.detector, images), factors

    def is_chosen(self, detections: np.ndarray) -> np.ndarray:
        """(N,) which of (N, 6) detections are of a class to track."""
        if self.chosen_labels is None:
            return np.ones(len(detections), bool)
        return np.isin(detections[:, 5], self.chosen_labels)

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = "loss") -> Any:
        if mode == "predict":
            return self.predict(inputs, data_samples)
        if mode != "loss":
            raise ValueError(f"mode {mode!r} is not supported: it is 'loss' or 'predict'")
        self.mark_trained()
        return self.loss(inputs, data_samples)
