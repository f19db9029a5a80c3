"""Running any mmdet detector on plain tensors, with its backbone shared between its uses."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only


def as_rows(found: InstanceData) -> Tensor:
    """(N, 6): xyxy, score and label."""
    return torch.column_stack([found.bboxes.float(), found.scores.float(), found.labels])


class DetectorPass:
    """A batch of images that has been through a detector's backbone and neck.

    Args:
        detector: An mmdet detector. Its own preprocessor orders colours, normalises and pads.
        images: (T, 3, H, W) uint8 BGR.
        meta: What a test pipeline noted about them, if they have been through one.

    Attributes:
        pyramid: The feature maps, finest first. Padding is at the right and the bottom, so a
            pixel p is at p / stride in each.
    """

    def __init__(
        self, detector: Any, images: Tensor, meta: Mapping[str, Any] | None = None
    ) -> None:
        self.detector, self.images = detector, images
        shape = tuple(images.shape[-2:])
        meta = dict(img_shape=shape, ori_shape=shape, scale_factor=(1.0, 1.0)) | dict(meta or {})
        # As outside training: batch augmentations would move the pixels from under our boxes.
        batch = detector.data_preprocessor(
            dict(inputs=images, data_samples=[DetDataSample(metainfo=meta) for _ in images]), False
        )
        self._inputs, self._samples = batch["inputs"], batch["data_samples"]
        self.pyramid: Sequence[Tensor] = detector.extract_feat(self._inputs)

    def losses(self, truth: Sequence[InstanceData]) -> dict[str, Tensor]:
        """The detector's own losses, given each image's `bboxes` and `labels`."""
        for sample, instances in zip(self._samples, truth, strict=True):
            sample.gt_instances = instances
        with self._reusing_pyramid():
            return self.detector.loss(self._inputs, self._samples)

    def detections(self) -> list[Tensor]:
        """For each image, (N, 6): xyxy in its pixels, score and label."""
        return [as_rows(found) for found in self.instances()]

    @torch.no_grad()
    def instances(self) -> list[InstanceData]:
        """For each image, all that the detector predicts."""
        was_training = self.detector.training
        if was_training:
            self.detector.eval()
        head = getattr(self.detector, "bbox_head", None) or nn.Identity()
        with self._reusing_pyramid(), head.register_forward_hook(_contiguous_outputs):
            samples = self.detector.predict(self._inputs, self._samples, rescale=False)
        if was_training:
            self.detector.train()
        return [sample.pred_instances for sample in samples]

    @contextmanager
    def _reusing_pyramid(self) -> Iterator[None]:
        # Every mmdet detector's `loss` and `predict` start with this call, and none takes maps.
        self.detector.extract_feat = lambda inputs: self.pyramid
        try:
            yield
        finally:
            del self.detector.extract_feat


def _contiguous_outputs(head: nn.Module, inputs: Any, outputs: Any) -> Any:
    """We keep channels last for speed, but some heads decode their maps with `view`."""
    return tree_map_only(Tensor, Tensor.contiguous, outputs)
