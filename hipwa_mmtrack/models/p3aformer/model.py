"""P3AFormer, assembled from its three techniques."""

from collections.abc import Sequence

import numpy as np
import torch
from mmdet.registry import MODELS
from mmengine.structures import InstanceData
from torch import Tensor

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.models.detection import DetectorPass, as_rows
from hipwa_mmtrack.models.p3aformer.propagation import FrameFeatures
from hipwa_mmtrack.models.parts import PartConfig
from hipwa_mmtrack.models.tracking_model import FrameResult, TrackingModel


@MODELS.register_module()
class P3AFormer(TrackingModel):
    """Pixel-wise propagation, prediction and association. Each can be used without the others.

    Args:
        detector: Any mmdet detector. With a `PixelWiseHead` or a `PixelWiseRoIHead` it predicts
            heat maps; otherwise they are rendered from its boxes. Without a detector, detections
            have to be given.
        propagation: A `PixelWisePropagation`, which acts between the detector's neck and head.
        tracker: A `PixelWiseTracker`.
        test_size: The (long, short) sides that a frame is scaled to fit.
        class_names: The name of each of the detector's labels.
    """

    def __init__(
        self,
        detector: PartConfig = None,
        propagation: PartConfig = None,
        tracker: PartConfig = None,
        test_size: tuple[int, int] = (1440, 800),
        class_names: Sequence[str] = ("person",),
        data_preprocessor: PartConfig = None,
    ) -> None:
        super().__init__(data_preprocessor)
        self.detector = self.build_part("detector", detector)
        self.propagation = MODELS.build(propagation) if propagation is not None else None
        self.tracker = MODELS.build(dict(tracker or {}), default_args=dict(type="PixelWiseTracker"))
        self.test_size, self.class_names = test_size, tuple(class_names)

    @property
    def uses_frames(self) -> bool:
        return False

    def loss(self, inputs: list[Tensor], data_samples: list[InstanceData]) -> dict[str, Tensor]:
        """The detector's losses on the last frame of each clip."""
        clips = torch.stack(inputs)
        last = clips.shape[1] - 1
        if self.propagation is not None and last == 0:
            raise InputError("propagation trains on pairs of frames: set clip_length to 2")
        detector = DetectorPass(self.detector, clips[:, -1])
        if self.propagation is not None:
            with torch.no_grad():
                previous = DetectorPass(self.detector, clips[:, -2])
            detector.pyramid = self.propagation(
                FrameFeatures(clips[:, -1], detector.pyramid),
                FrameFeatures(clips[:, -2], previous.pyramid),
            )
        return detector.losses([clip[clip.frames == last] for clip in data_samples])

    @torch.inference_mode()
    def track(
        self, image: np.ndarray | None, detections: np.ndarray | None, timestamp: float | None
    ) -> FrameResult:
        heat_maps = None
        if detections is None:
            detections, heat_maps = self._detect(image)
        if not (chosen := self.is_chosen(detections)).all():
            detections = detections[chosen]
            heat_maps = heat_maps if heat_maps is None else heat_maps[chosen]
        return FrameResult(detections, self.tracker.update(detections, heat_maps, timestamp))

    def _detect(self, image: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
        """(N, 6) detections in the frame's pixels, and their heat maps if the detector has any."""
        detector, factors = self.run_detector(image)
        images = detector.images
        if self.propagation is not None:
            current, previous = FrameFeatures(images, detector.pyramid), self.tracker.previous_frame
            if previous is not None and previous.images.shape == images.shape:
                detector.pyramid = self.propagation(current, previous)
            self.tracker.previous_frame = current  # unfused, as in training
        (found,) = detector.instances()
        detections = as_rows(found).cpu().numpy().astype(np.float64)
        detections[:, :4] /= factors
        return detections, found.heat_maps.cpu().numpy() if "heat_maps" in found else None
