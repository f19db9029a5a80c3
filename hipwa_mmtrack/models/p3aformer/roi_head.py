"""Pixel-wise prediction for two-stage detectors."""

from collections.abc import Mapping, Sequence
from typing import Any

from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from mmdet.structures.bbox import bbox2roi
from mmengine.structures import InstanceData
from torch import Tensor, nn

from hipwa_mmtrack.models.p3aformer.head import PixelWiseHead, standardised


@MODELS.register_module()
class PixelWiseRoIHead(nn.Module):
    """A `roi_head` in which each proposal is a query, and gives a heat map in place of a box.

    Args:
        bbox_roi_extractor: As in mmdet's `StandardRoIHead`.
        bbox_head: The arguments of `PixelWiseHead`, but for its queries.
        train_cfg: Unused: queries are matched one to one, not sampled by IoU.
        test_cfg: As for `PixelWiseHead`.
    """

    with_bbox = True  # mmdet's detectors ask before they predict

    def __init__(
        self,
        bbox_roi_extractor: Mapping[str, Any],
        bbox_head: Mapping[str, Any],
        train_cfg: Mapping[str, Any] | None = None,
        test_cfg: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.extractor = MODELS.build(bbox_roi_extractor)
        channels = self.extractor.out_channels
        height, width = self.extractor.roi_layers[0].output_size
        self.to_query = nn.Linear(channels * height * width, channels)
        self.bbox_head = PixelWiseHead(
            embed_dims=channels, num_queries=0, test_cfg=test_cfg, **bbox_head
        )

    def loss(
        self,
        pyramid: Sequence[Tensor],
        proposals: Sequence[InstanceData],
        samples: Sequence[DetDataSample],
    ) -> dict[str, Tensor]:
        return self.bbox_head.loss(pyramid, samples, self._queries(pyramid, proposals))

    def predict(
        self,
        pyramid: Sequence[Tensor],
        proposals: Sequence[InstanceData],
        samples: Sequence[DetDataSample],
        rescale: bool = False,
    ) -> list[InstanceData]:
        return self.bbox_head.predict(pyramid, samples, rescale, self._queries(pyramid, proposals))

    def _queries(
        self, pyramid: Sequence[Tensor], proposals: Sequence[InstanceData]
    ) -> Sequence[Tensor]:
        """For each image, (N, C). They are pooled with positions, to know where they are."""
        position_of = self.bbox_head.decoder.position_of
        levels = [standardised(level) for level in pyramid[: self.extractor.num_inputs]]
        levels = [level + position_of(level[0]) for level in levels]
        pooled = self.extractor(levels, bbox2roi([each.bboxes.float() for each in proposals]))
        return self.to_query(pooled.flatten(1)).split([len(each) for each in proposals])
