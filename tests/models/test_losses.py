from math import log

import pytest
import torch
from mmengine.structures import InstanceData

from hipwa_mmtrack.models.hipwa.losses import association_loss, feature_loss, log_probabilities
from hipwa_mmtrack.models.hipwa.motion_learner import grouped_choice_loss
from hipwa_mmtrack.models.hipwa.training_boxes import TrainingBoxes


def loss_of(odds, ids, frames, of_odds=False):
    frames = torch.tensor(frames)
    logits = torch.tensor(odds).log()
    return association_loss(
        logits, torch.tensor(ids), frames, frames[:, None] != frames, of_odds
    ).item()


def test_eq_1_shares_each_trajectory_between_the_detections_and_absent():
    probabilities = log_probabilities(torch.tensor([[6.0, 3], [1, 2]]).log()).exp()
    torch.testing.assert_close(probabilities, torch.tensor([[0.6, 0.3, 0.1], [0.25, 0.5, 0.25]]))


def test_eq_3_with_identity_zero_and_an_absent_identity():
    # Frame 0 has identities 0 and 5, and frame 1 has only 0. The 99s are within a frame.
    odds = [[99.0, 99, 3], [99, 99, 4], [6, 1, 99]]
    expected = -(log(3 / 4) + log(1 / 5) + log(6 / 8)) / 3
    assert loss_of(odds, [0, 5, 0], [0, 0, 1]) == pytest.approx(expected)


def test_eq_3_scores_a_trajectory_by_the_mean_logit_of_its_other_tokens():
    odds = [[99.0, 2, 1], [1, 99, 9], [4, 8, 99]]
    # Geometric means of the odds: 2, 4 and 3.
    expected = -(log(2 / 3) + log(4 / 5) + log(3 / 4)) / 3
    assert loss_of(odds, [3, 3, 3], [0, 1, 2]) == pytest.approx(expected)
    # Arithmetic means of the odds: 2.5, 5 and 5.
    expected = -(log(2.5 / 3.5) + 2 * log(5 / 6)) / 3
    assert loss_of(odds, [3, 3, 3], [0, 1, 2], of_odds=True) == pytest.approx(expected)


def test_unassociated_tokens_are_absent_elsewhere_and_not_one_identity():
    expected = -(log(1 / 4) + log(1 / 2)) / 2
    assert loss_of([[99.0, 3], [1, 99]], [-1, -1], [0, 1]) == pytest.approx(expected)


def test_eq_3_is_zero_with_one_frame_and_passes_over_empty_frames():
    assert loss_of([[2.0, 3], [4, 5]], [0, 1], [2, 2]) == 0
    assert loss_of([[99.0, 3], [3, 99]], [0, 0], [0, 7]) == pytest.approx(-log(3 / 4))


def test_eq_4_takes_the_nearest_part_on_unit_vectors():
    bodies = torch.tensor([[5.0, 0], [5, 0]])
    parts = torch.tensor([[[0.0, 2], [3, 4]], [[9, 0], [0, 1]]])  # squared distances 2, 0.8; 0, 2
    backgrounds = torch.tensor([[8.0, 6], [-1, 0]])  # 0.4; 4
    assert feature_loss(bodies, parts, backgrounds, 0.3).item() == pytest.approx((0.7 + 0) / 2)


def test_the_motion_loss_picks_a_right_pair_or_none():
    logits = torch.tensor([6.0, 3, 4, 2, 1]).log()
    groups, right = torch.tensor([0, 0, 1, 2, 2]), torch.tensor([1, 0, 0, 1, 1]).bool()
    expected = -(log(6 / 10) + log(1 / 5) + log(3 / 4)) / 3
    assert grouped_choice_loss(logits, groups, right).item() == pytest.approx(expected)


def test_training_boxes_are_matched_detections_true_boxes_and_strangers():
    truth = InstanceData(
        bboxes=torch.tensor([[0.0, 0, 10, 10], [50, 0, 60, 10]]),
        ids=torch.tensor([0, 1]),
        frames=torch.tensor([0, 0]),
    )
    found = torch.tensor(
        [
            [1.0, 0, 10, 10, 0.9, 0],  # shows identity 0
            [3, 0, 10, 10, 0.8, 0],  # a second box on it
            [80, 0, 90, 10, 0.7, 0],  # shows nobody
            [50, 0, 59, 10, 0.1, 0],  # too weak
        ]
    )
    boxes = TrainingBoxes(jitter=0, drop=0)(truth, [found])
    assert boxes.bboxes.tolist() == [[1, 0, 10, 10], [50, 0, 60, 10], [80, 0, 90, 10]]
    assert boxes.ids.tolist() == [0, 1, -1]
    assert boxes.scores.tolist() == pytest.approx([0.9, 1, 0.7])
