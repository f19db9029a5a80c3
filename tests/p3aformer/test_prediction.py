import math

import pytest
import torch
from mmengine.structures import BaseDataElement, InstanceData

from hipwa_mmtrack.models.p3aformer.centre_maps import gaussian_targets, locate
from hipwa_mmtrack.models.p3aformer.head import PixelWiseHead
from hipwa_mmtrack.models.p3aformer.losses import PixelWiseLoss
from hipwa_mmtrack.models.p3aformer.object_decoder import ObjectDecoder
from hipwa_mmtrack.trackers.heat_maps import gaussian_patches

BOXES = torch.tensor([[6.0, 4, 26, 44], [36, 20, 60, 40]])


def small_head():
    torch.manual_seed(0)
    decoder = dict(num_layers=1, num_heads=2, feedforward_channels=32)
    head = PixelWiseHead(2, 32, 5, decoder=decoder, test_cfg=dict(score_thr=0.8))
    return head, [torch.randn(1, 32, 48 // stride, 64 // stride) for stride in (4, 8)]


def sample_of(boxes, labels):
    truth = InstanceData(bboxes=boxes, labels=torch.tensor(labels, dtype=torch.int64))
    return BaseDataElement(gt_instances=truth, metainfo=dict(scale_factor=(0.5, 0.25)))


def test_heat_map_target():
    # Its centre (10, 18) is the middle of column 2 and row 4. Its deviations are 1 and 2 cells.
    (target,) = gaussian_targets(torch.tensor([[2.0, 2, 18, 34]]), (10, 6), stride=4)
    assert target.shape == (10, 6)
    assert [target[cell].item() for cell in ((4, 2), (4, 3), (2, 2), (5, 2), (6, 0))] == (
        pytest.approx([1, math.exp(-0.5), math.exp(-0.5), math.exp(-0.125), math.exp(-2.5)])
    )


def test_a_tiny_object_between_four_cells_warms_them_all():
    (target,) = gaussian_targets(torch.tensor([[3.5, 3.5, 4.5, 4.5]]), (2, 2), stride=4)
    assert target.flatten().tolist() == pytest.approx([math.exp(-1)] * 4)


def test_a_target_decodes_to_its_box_between_cells_and_to_the_trackers_gaussian():
    boxes = torch.tensor([[40.3, 31, 88.3, 121], [101, 60.5, 131, 100.5]])
    found, patches = locate(gaussian_targets(boxes, (40, 40), 4), boxes[:, 2:] - boxes[:, :2], 4)
    torch.testing.assert_close(found, boxes, atol=0.5, rtol=0)
    assert patches.numpy() == pytest.approx(gaussian_patches(2), abs=0.07)


def test_a_query_sees_only_cells_with_a_tenth_of_its_peak():
    heat = torch.tensor([[[0.9, 0.1, 0.08]], [[0.0001, 0.002, 0.01]]])
    hidden = ObjectDecoder(16, 1, 2, 16).attention_mask(heat.logit())
    assert hidden.tolist() == [[False, False, True], [True, False, False]]


def test_matching_goes_by_heat_map_and_then_by_class():
    targets = gaussian_targets(BOXES, (12, 16), 4)
    heat = targets[[1, 0, 0]].logit(eps=1e-4)
    classes = torch.tensor([[0.0, 3], [0, 0], [3, 0]])
    rows, objects = PixelWiseLoss().match(classes, heat, torch.tensor([0, 0]), targets)
    assert (rows.tolist(), objects.tolist()) == ([0, 2], [1, 0])


def test_the_three_losses():
    loss = PixelWiseLoss()
    # The matched query gives its class 1/2. The other gives the background 3/4, and counts half.
    classes = torch.tensor([[1.0, 1], [1, 3]]).log()
    assert loss.class_loss(classes, torch.tensor([0]), torch.tensor([0])).item() == pytest.approx(
        0.1 * (math.log(2) + 0.5 * math.log(4 / 3)) / 1.5
    )
    # Five cells are wrong by 1/2, each at a cross-entropy of log 2. The target's mass is 4.
    targets = torch.tensor([[[1.0, 1, 1, 1, 0]]])
    assert loss.centre_loss(torch.zeros(1, 1, 5), targets).item() == pytest.approx(
        0.5 * 5 * 0.25 * math.log(2) / 2
    )
    assert loss.size_loss(torch.tensor([[1.0, -2]]), torch.zeros(1, 2)).item() == 1.5


def test_an_empty_frame_still_gives_every_weight_a_gradient():
    head, pyramid = small_head()
    losses = head.loss(pyramid, [sample_of(BOXES[:0], [])])
    assert losses["loss_centre"] == losses["loss_size"] == 0 < losses["loss_class"]
    sum(losses.values()).backward()
    assert all(weight.grad.isfinite().all() for weight in head.parameters())


def test_non_finite_features_reach_the_loss_where_the_guard_sees_them():
    head, pyramid = small_head()
    losses = head.loss([level * torch.nan for level in pyramid], [sample_of(BOXES, [0, 1])])
    assert sum(losses.values()).isnan()


def test_the_head_learns_two_objects_from_nothing():
    head, pyramid = small_head()
    samples = [sample_of(BOXES, [0, 1])]
    with torch.no_grad():
        assert len(head.predict(pyramid, samples)[0]) == 0
    optimizer = torch.optim.Adam([*head.parameters(), pyramid[0].requires_grad_()], 1e-2)
    schedule = torch.optim.lr_scheduler.PolynomialLR(optimizer, 120)
    for _ in range(120):
        optimizer.zero_grad()
        sum(head.loss(pyramid, samples).values()).backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        (found,) = head.predict(pyramid, samples, rescale=True)
    found = found[found.labels.argsort()]
    assert found.labels.tolist() == [0, 1]
    torch.testing.assert_close(found.bboxes * torch.tensor([0.5, 0.25] * 2), BOXES, atol=2, rtol=0)
