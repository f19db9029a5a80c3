from math import log

import pytest
import torch
from mmengine.config import ConfigDict
from mmengine.structures import InstanceData

import hipwa_mmtrack  # noqa: F401
from hipwa_mmtrack.models.centernet_head import TrackingCenterNetHead

SIDES = (8, 4, 2, 1, 1)  # of the maps of a 64-pixel image
LOCATIONS = sum(side**2 for side in SIDES)


def make_head(**options):
    return TrackingCenterNetHead(
        num_classes=1, in_channels=32, feat_channels=32, strides=(8, 16, 32, 64, 128), **options
    )


def losses_of(boxes):
    """The losses when every score is 0.5 and every box reaches one cell each way."""
    logits = [torch.zeros(1, 1, side, side, requires_grad=True) for side in SIDES]
    sides = [torch.ones(1, 4, side, side) for side in SIDES]
    boxes = torch.tensor(boxes).reshape(-1, 4)
    truth = InstanceData(bboxes=boxes, labels=torch.zeros(len(boxes), dtype=torch.long))
    return make_head().loss_by_feat(logits, sides, [truth], [{}]), logits


def test_every_location_of_an_empty_image_is_a_negative():
    losses, _ = losses_of([])
    assert losses["loss_cls"].item() == pytest.approx(LOCATIONS * 0.75 * 0.5**2 * log(2), rel=1e-5)
    assert losses["loss_bbox"].item() == 0


def test_the_box_loss_is_twice_the_giou_loss():
    # Only the cell centred at (28, 28) is inside. It predicts twice this box's side: IoU 1/4.
    losses, _ = losses_of([[24.0, 24, 32, 32]])
    assert losses["loss_bbox"].item() == pytest.approx(2 * (1 - 1 / 4))


def test_a_centre_outside_the_image_does_not_make_the_first_location_positive():
    losses, logits = losses_of([[56.0, 40, 100, 60]])
    losses["loss_cls"].backward()
    assert logits[0].grad[0, 0, 0, 0] > 0  # pushed down


def test_calibration_applies_in_prediction_only():
    head, maps = make_head(calibration=(2, 1)), [torch.randn(1, 32, 4, 4)] * 5
    trained = head.train()(maps)[0][0]
    torch.testing.assert_close(head.eval()(maps)[0][0], 2 * trained + 1)


def test_a_kept_box_is_the_mean_of_those_that_agree_with_it():
    candidates = InstanceData(
        bboxes=torch.tensor([[0.0, 0, 20, 20], [2, 0, 22, 20], [6, 0, 26, 20], [50, 5, 50, 5]]),
        scores=torch.tensor([0.9, 0.3, 0.2, 0.1]),
        labels=torch.zeros(4, dtype=torch.long),
    )
    cfg = ConfigDict(nms=dict(type="nms", iou_threshold=0.5), max_per_img=9)
    kept = make_head(voting_iou=0.7)._bbox_post_process(candidates, cfg=cfg)
    torch.testing.assert_close(kept.bboxes, torch.tensor([[0.5, 0, 20.5, 20], [50, 5, 50, 5]]))
