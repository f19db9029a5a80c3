"""The association and feature losses of one clip."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from mmengine.structures import InstanceData
from torch import Tensor

from hipwa_mmtrack.models.hipwa.encoder import HierarchicalPartWholeEncoder
from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead

Backbone = Callable[[Tensor], Sequence[Tensor]]
# The smallest crop that leaves a cell on every level of a pyramid, and two for its norm layers.
_MIN_CROP = 129


@dataclass(frozen=True)
class AppearanceLosses:
    """Eq. 3 and Eq. 4.

    Attributes:
        feature_weight: The weight of Eq. 4.
        pixel_backgrounds: How Eq. 4 gets a union's background. With 0, the box's cells are zeroed
            in the pooled union. Otherwise, as in the paper, its pixels are zeroed and the backbone
            runs again, for at most this many boxes a clip.
    """

    feature_weight: float = 1.0
    pixel_backgrounds: int = 0

    def __call__(
        self,
        encoder: HierarchicalPartWholeEncoder,
        head: GlobalAssociationHead,
        backbone: Backbone,
        images: Tensor,
        maps: Sequence[Tensor],
        boxes: InstanceData,
        window: int,
    ) -> tuple[Tensor, Tensor]:
        """The two losses of N > 0 `boxes`, from `TrainingBoxes`, in one clip's images and maps."""
        encoding = encoder(maps, boxes.bboxes, boxes.scores, boxes.frames)
        association = head.loss(encoding.tokens, boxes.ids, boxes.frames, window)
        (crowded,) = torch.where((encoding.unions != boxes.bboxes).any(1))
        if not encoder.has_feature_loss or len(crowded) == 0:
            return association, torch.zeros_like(association)

        if self.pixel_backgrounds:
            crowded = crowded[torch.randperm(len(crowded))[: self.pixel_backgrounds]]
            backgrounds = torch.cat(
                [
                    _pixel_background(
                        encoder,
                        backbone,
                        images[boxes.frames[i]],
                        boxes.bboxes[i],
                        encoding.unions[i],
                    )
                    for i in crowded
                ]
            )
        else:
            backgrounds = encoder.masked_backgrounds(encoding, boxes.bboxes)[crowded]
        return association, self.feature_weight * encoder.loss(
            encoding.regions[crowded], backgrounds
        )


def union_without_body(image: Tensor, box: Tensor, union: Tensor) -> tuple[Tensor, Tensor]:
    """Crop a union from a (3, H, W) image, with the box's pixels zeroed.

    Returns:
        The crop, padded with zeros at the right and bottom if it is small, and the union in it.
    """
    left, top, right, bottom = union.round().clamp(min=0).int().tolist()
    crop = image[:, top:bottom, left:right]
    padding = (0, max(_MIN_CROP - crop.shape[2], 0), 0, max(_MIN_CROP - crop.shape[1], 0))
    crop = torch.nn.functional.pad(crop, padding)
    origin = union.new_tensor([left, top, left, top])
    left, top, right, bottom = (box - origin).round().clamp(min=0).int().tolist()
    crop[:, top:bottom, left:right] = 0
    return crop, union - origin


def _pixel_background(
    encoder: HierarchicalPartWholeEncoder,
    backbone: Backbone,
    image: Tensor,
    box: Tensor,
    union: Tensor,
) -> Tensor:
    crop, union = union_without_body(image, box, union)
    return encoder.pool_union(backbone(crop[None]), union[None], union.new_zeros(1))
