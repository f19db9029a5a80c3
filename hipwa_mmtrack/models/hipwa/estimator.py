"""The learned filter that says where each tracked object is."""

import torch
from mmdet.registry import MODELS
from mmdet.structures.bbox import bbox_overlaps
from torch import Tensor, nn
from torch.nn import functional as F

from hipwa_mmtrack.trackers.estimate_features import FEATURE_COUNT
from hipwa_mmtrack.trackers.motion_features import OWN_REFERENCES

# Under a half, so that no box is turned inside out.
_MAX_SHIFT = 0.45


@MODELS.register_module()
class BoxEstimator(nn.Module):
    """Blends each track's box with its last boxes, means and forecasts.

    The network gives only the gains of that blend, as a Kalman filter would. So a box that stands
    still is never moved, and no data set's habit of drawing boxes is learned.

    Args:
        width: The size of the hidden layers.
    """

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.embed = nn.ModuleList([nn.Linear(FEATURE_COUNT, width), nn.Linear(width, width)])
        self.output = nn.Linear(width, 1 + 4 * OWN_REFERENCES)
        for parameter in self.output.parameters():
            nn.init.zeros_(parameter)  # so that training starts from the detections themselves
        # From shifts of the centre and the size to those of the edges.
        to_edges = torch.kron(torch.tensor([[1, 1], [-0.5, 0.5]]), torch.eye(2))
        self.to_edges: Tensor
        self.register_buffer("to_edges", to_edges.repeat(OWN_REFERENCES, 1), persistent=False)

    def forward(self, features: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        """Take those fields of M `Subjects`.

        Returns:
            (M, 4) shifts of the anchors' edges, in their sizes; and (M,) logits of the IoU that
            the boxes are then expected to have with their objects.
        """
        return self._blend(features, offsets)[:2]

    def loss(self, features: Tensor, offsets: Tensor, wanted: Tensor) -> dict[str, Tensor]:
        """`wanted` holds the (M, 4) shifts to the true boxes, or NaN where there is no object."""
        with torch.autocast(features.device.type, enabled=False):
            shifts, logits, pulls = self._blend(features, offsets)
            exists, wanted = ~wanted[:, 0].isnan(), wanted.nan_to_num()
            anchor = shifts.new_tensor([0, 0, 1, 1])
            boxes, true_boxes = anchor + shifts.detach(), anchor + wanted
            overlaps = bbox_overlaps(boxes, true_boxes, is_aligned=True) * exists
            # A box that is far from its object scores nothing, wherever it is moved.
            errors = (shifts - wanted).abs().mean(1) * (0.1 + overlaps) * exists
            return dict(
                loss_box=10 * errors.mean(),
                loss_overlap=F.binary_cross_entropy_with_logits(logits, overlaps),
                # Long pulls that cancel out in training fail to on a fast object.
                loss_pull=pulls.square().sum(1).mean(),
            )

    def _blend(self, features: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """As `forward`, and also how far each reference pulls the centre and the size."""
        hidden = features
        for layer in self.embed:
            hidden = layer.forward(hidden).relu_()
        output = self.output.forward(hidden).float()
        pulls = output[:, 1:] * offsets.flatten(1)
        return (pulls @ self.to_edges).clamp(-_MAX_SHIFT, _MAX_SHIFT), output[:, 0], pulls
