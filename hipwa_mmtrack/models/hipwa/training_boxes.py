"""The boxes whose tokens the association is trained on."""

from dataclasses import dataclass

import torch
from mmengine.structures import InstanceData
from torch import Tensor
from torchvision.ops import box_iou

from hipwa_mmtrack.models.hipwa.losses import UNASSOCIATED


@dataclass(frozen=True)
class TrainingBoxes:
    """Gives each true object one box a frame: its detection, or else its own box, jittered.

    Attributes:
        min_score: Detections below this are left out.
        match_iou: The overlap from which a detection shows a true object.
        max_unassociated: The most detections a frame that show none.
        jitter: The standard deviation of a side's shift, as a share of the box's size.
        drop: How often an object is left out of a frame, which teaches "absent".
    """

    min_score: float = 0.3
    match_iou: float = 0.5
    max_unassociated: int = 16
    jitter: float = 0.04
    drop: float = 0.1

    def __call__(self, truth: InstanceData, detections: list[Tensor] | None) -> InstanceData:
        """Choose the boxes of one clip.

        Args:
            truth: `bboxes`, `ids` and `frames`.
            detections: For each frame, (N, 6) by falling score; or None with no detector.

        Returns:
            `bboxes`, `scores`, `ids` and `frames`.
        """
        sizes = (truth.bboxes[:, 2:] - truth.bboxes[:, :2]).repeat(1, 2)
        boxes = truth.bboxes + sizes * self.jitter * torch.randn_like(sizes).clamp(-3, 3)
        scores = torch.ones_like(boxes[:, 0])
        unassociated = []
        for frame, found in enumerate(detections or ()):
            found = found[found[:, 4] >= self.min_score]
            (rows,) = torch.where(truth.frames == frame)
            if len(rows) and len(found):
                overlaps = box_iou(truth.bboxes[rows], found[:, :4])
                best_overlap, best = overlaps.max(1)
                mutual = overlaps.argmax(0)[best] == torch.arange(len(rows), device=rows.device)
                matched = mutual & (best_overlap >= self.match_iou)
                boxes[rows[matched]] = found[best[matched], :4]
                scores[rows[matched]] = found[best[matched], 4]
                # A second box on an object is neither that identity nor a stranger to it.
                found = found[overlaps.amax(0) < self.match_iou]
            found = found[: self.max_unassociated]
            unassociated.append(
                InstanceData(
                    bboxes=found[:, :4],
                    scores=found[:, 4],
                    ids=truth.ids.new_full((len(found),), UNASSOCIATED),
                    frames=truth.frames.new_full((len(found),), frame),
                )
            )
        objects = InstanceData(bboxes=boxes, scores=scores, ids=truth.ids, frames=truth.frames)
        return InstanceData.cat([objects[torch.rand_like(scores) >= self.drop], *unassociated])
