"""Matching queries to objects, and the three losses of pixel-wise prediction."""

from dataclasses import dataclass

import torch
from mmdet.models.losses import QualityFocalLoss
from mmdet.models.task_modules import HungarianAssigner
from mmengine.structures import InstanceData
from torch import Tensor
from torch.nn import functional


@dataclass
class PixelWiseLoss:
    """The first three weights are the paper's. Shapes are for N queries and M objects.

    Attributes:
        background_weight: What an unmatched query counts for in the cross-entropy. Lowering it
            raises all scores, those of duplicates too.
        class_cost: The weight of the class in matching, beside 1 for the heat map.
    """

    class_weight: float = 0.1
    centre_weight: float = 0.5
    size_weight: float = 1.0
    background_weight: float = 0.5
    class_cost: float = 0.4

    def __post_init__(self) -> None:
        # Dice is relative to a map's mass, so that small and large objects compete alike.
        self._assigner = HungarianAssigner(
            [
                dict(type="ClassificationCost", weight=self.class_cost),
                dict(type="DiceCost", naive_dice=False),
            ]
        )
        self._focal = QualityFocalLoss(reduction="sum", loss_weight=self.centre_weight)

    def match(
        self, classes: Tensor, heat: Tensor, labels: Tensor, targets: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The matched queries, and the object of each.

        Args:
            classes: (N, K + 1) logits, the background last.
            heat: (N, H, W) logits.
            labels: (M,).
            targets: (M, H, W).
        """
        # SciPy raises on NaN. Left to the loss, it costs one skipped step.
        predicted = InstanceData(scores=classes.nan_to_num(), masks=heat.sigmoid().nan_to_num_())
        owners = self._assigner.assign(predicted, InstanceData(labels=labels, masks=targets))
        (rows,) = torch.where(owners.gt_inds > 0)
        return rows, owners.gt_inds[rows] - 1

    def class_loss(self, classes: Tensor, rows: Tensor, labels: Tensor) -> Tensor:
        """Cross-entropy, with the background as the class of every query outside `rows`."""
        wanted = labels.new_full((len(classes),), classes.shape[1] - 1)
        wanted[rows] = labels
        weights = classes.new_ones(classes.shape[1])
        weights[-1] = self.background_weight
        return self.class_weight * functional.cross_entropy(classes, wanted, weights)

    def centre_loss(self, heat: Tensor, targets: Tensor) -> Tensor:
        """Focal loss of (M, H, W) logits, with the Gaussians as soft labels.

        The tracker compares whole maps, so a map has to learn its shape and not only its peak.
        """
        targets = targets.flatten(1)
        # An object then counts by its side: by its area, the large ones would drown the small.
        weights = targets.sum(1).clamp(min=1).rsqrt()
        return self._focal(heat.flatten(1), targets, weights) / max(len(targets), 1)

    def size_loss(self, log_sizes: Tensor, wanted: Tensor) -> Tensor:
        """L1 between (..., M, 2) and (M, 2) logarithms, which is about the relative error."""
        return self.size_weight * (log_sizes - wanted).abs().sum() / max(log_sizes.numel(), 1)
