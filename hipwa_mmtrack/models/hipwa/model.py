"""HiPWA, assembled from its parts."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from mmdet.registry import MODELS
from mmengine.structures import InstanceData
from torch import Tensor

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.models.detection import DetectorPass
from hipwa_mmtrack.models.frames import fit_frame
from hipwa_mmtrack.models.hipwa.appearance_losses import AppearanceLosses
from hipwa_mmtrack.models.hipwa.training_boxes import TrainingBoxes
from hipwa_mmtrack.models.parts import PartConfig
from hipwa_mmtrack.models.tracking_model import FrameResult, Regions, TrackingModel


@MODELS.register_module()
class HiPWA(TrackingModel):
    """Hierarchical part-whole attention for tracking. Every part is optional.

    Args:
        detector: Any mmdet detector. Without one, detections have to be given.
        trunk: Gives the encoder feature maps of its own, in place of the detector's pyramid.
        encoder: A `HierarchicalPartWholeEncoder`.
        head: A `GlobalAssociationHead`.
        motion: A `MotionTerm`. Clips do not train it: `MotionLearner` does.
        colour: A `ColourTerm`, which counts only beside a motion term. `ColourLearner` trains it.
        estimator: A `BoxEstimator`, likewise. `EstimatorLearner` trains it.
        tracker: A `SlidingWindowTracker`, which is handed the head and those three.
        test_size: The (long, short) sides that a frame is scaled to fit for the detector.
        class_names: The name of each of the detector's labels.
        training_boxes: The arguments of `TrainingBoxes`.
        appearance_losses: The arguments of `AppearanceLosses`.
    """

    def __init__(
        self,
        detector: PartConfig = None,
        trunk: PartConfig = None,
        encoder: PartConfig = None,
        head: PartConfig = None,
        motion: PartConfig = None,
        tracker: PartConfig = None,
        test_size: tuple[int, int] = (1560, 1560),
        class_names: Sequence[str] = ("person",),
        training_boxes: Mapping[str, Any] | None = None,
        appearance_losses: Mapping[str, Any] | None = None,
        data_preprocessor: PartConfig = None,
        colour: PartConfig = None,
        estimator: PartConfig = None,
    ) -> None:
        super().__init__(data_preprocessor)
        if (encoder is None) != (head is None) or (encoder and not (trunk or detector)):
            raise InputError("appearance needs an encoder, a head, and a trunk or a detector")
        self.detector = self.build_part("detector", detector)
        self.trunk = self.build_part("trunk", trunk)
        self.encoder = self.build_part("encoder", encoder)
        self.head = self.build_part("head", head)
        self.motion = self.build_part("motion", motion)
        self.colour = self.build_part("colour", colour if motion else None)
        self.estimator = self.build_part("estimator", estimator if motion else None)
        for name in ("motion", "colour", "estimator"):
            if name in self.parts and name != self.taught_term:
                self.freeze(name)
        networks = {name: getattr(self, name) for name in ("head", "motion", "colour", "estimator")}
        self.tracker = MODELS.build(
            dict(tracker or {}), default_args=dict(networks, type="SlidingWindowTracker")
        )
        self.test_size, self.class_names = test_size, tuple(class_names)
        self.training_boxes = TrainingBoxes(**(training_boxes or {}))
        self.appearance_losses = AppearanceLosses(**(appearance_losses or {}))

    taught_term: ClassVar[str] = ""

    @property
    def uses_frames(self) -> bool:
        return self.encoder is not None or self.colour is not None or self.tracker.camera_motion

    def loss(self, inputs: list[Tensor], data_samples: list[InstanceData]) -> dict[str, Tensor]:
        """Eq. 5: the association, feature and detection losses."""
        images, length = torch.cat(inputs), len(inputs[0])
        losses: dict[str, Tensor] = {}
        detector = DetectorPass(self.detector, images) if self.detector is not None else None
        if detector is not None and "detector" not in self.frozen:
            truth = [clip[clip.frames == frame] for clip in data_samples for frame in range(length)]
            losses |= detector.losses(truth)
        if self.encoder is None:
            return losses

        maps = detector.pyramid if detector and self.trunk is None else self.trunk(images)
        detections = detector.detections() if detector else None
        totals = torch.zeros(2, device=images.device)
        for index, clip in enumerate(data_samples):
            frames = slice(index * length, (index + 1) * length)
            boxes = self.training_boxes(clip, detections[frames] if detections else None)
            if len(boxes) == 0:
                # Every rank must give every parameter a gradient, or the others wait for it.
                totals = totals + 0 * sum(p.sum() for p in self.parameters() if p.requires_grad)
                continue
            clip_maps = [level[frames] for level in maps]
            totals = totals + torch.stack(
                self.appearance_losses(
                    self.encoder,
                    self.head,
                    self._feature_maps,
                    images[frames],
                    clip_maps,
                    boxes,
                    self.tracker.window,
                )
            )
        losses["loss_association"], losses["loss_feature"] = totals / len(inputs)
        return losses

    @torch.inference_mode()
    def track(
        self, image: np.ndarray | None, detections: np.ndarray | None, timestamp: float | None
    ) -> FrameResult:
        self.require_weights("trunk", "encoder", "head", "motion", "colour", "estimator")
        pyramid = None
        if detections is None:
            detector, factors = self.run_detector(image)
            detections = detector.detections()[0].cpu().numpy().astype(np.float64)
            detections[:, :4] /= factors
            pyramid = detector.pyramid, factors
        detections = detections[self.is_chosen(detections)]
        if image is None or self.encoder is None:
            return FrameResult(detections, self.tracker.update(detections, image, timestamp))

        regions = None

        def encode(kept: np.ndarray) -> Tensor:
            nonlocal regions
            tokens, regions = self._encode(image, kept, pyramid)
            return tokens

        tracks = self.tracker.update(detections, image, timestamp, encode)
        return FrameResult(detections, tracks, regions)

    def _feature_maps(self, images: Tensor) -> Sequence[Tensor]:
        if self.trunk is not None:
            return self.trunk(images)
        return DetectorPass(self.detector, images).pyramid

    def _encode(
        self,
        image: np.ndarray,
        detections: np.ndarray,
        pyramid: tuple[Sequence[Tensor], np.ndarray] | None,
    ) -> tuple[Tensor, Regions]:
        """One token for each of N > 0 detections. `pyramid` is the detector's, if it has run."""
        if self.trunk is not None:
            images, factors = fit_frame(image, self.trunk.test_size, self.device)
            maps = self.trunk(images)
        elif pyramid is not None:
            maps, factors = pyramid
        else:
            detector, factors = self.run_detector(image)
            maps = detector.pyramid
        boxes, scores = (
            torch.as_tensor(each, dtype=torch.float32, device=self.device)
            for each in (detections[:, :4] * factors, detections[:, 4])
        )
        encoding = self.encoder(maps, boxes, scores, torch.zeros_like(scores))
        return encoding.tokens, Regions(
            detections[:, :4],
            encoding.unions.cpu().numpy() / factors,
            self.encoder.parts or (1, 1),
            encoding.context.cpu().numpy(),
        )
