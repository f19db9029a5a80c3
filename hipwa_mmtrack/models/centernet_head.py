"""CenterNet's head, with scores and boxes that suit a tracker."""

from typing import Any

from mmdet.registry import MODELS
from mmengine.structures import InstanceData
from torch import Tensor, nn
from torchvision.ops import box_iou

from hipwa_mmtrack.compat.centernet_head import MendedCenterNetHead


@MODELS.register_module()
class TrackingCenterNetHead(MendedCenterNetHead):
    """Both additions act in prediction only, and are off by default.

    Args:
        calibration: (scale, shift) of the score logits, from `hipwa calibrate`.
        voting_iou: Each box that survives NMS becomes the mean, by score, of the candidates of its
            class that overlap it by more than this. That steadies it from frame to frame.
    """

    def __init__(
        self,
        calibration: tuple[float, float] = (1.0, 0.0),
        voting_iou: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.calibration, self.voting_iou = calibration, voting_iou

    def forward_single(self, x: Tensor, scale: nn.Module, stride: int) -> tuple[Tensor, Tensor]:
        logits, sides = super().forward_single(x, scale, stride)
        if not self.training:
            logits = logits * self.calibration[0] + self.calibration[1]
        return logits, sides

    def _bbox_post_process(self, results: InstanceData, **options: Any) -> InstanceData:
        kept = super()._bbox_post_process(results, **options)  # it rescales `results` in place
        if self.voting_iou is not None:
            votes = (box_iou(kept.bboxes, results.bboxes) > self.voting_iou) * results.scores
            votes *= kept.labels[:, None] == results.labels
            totals = votes.sum(1, keepdim=True)
            means = (votes[..., None] * results.bboxes).sum(1) / totals
            kept.bboxes = means.where(totals > 0, kept.bboxes)  # a box with no area has no votes
        return kept
