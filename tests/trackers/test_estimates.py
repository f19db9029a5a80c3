"""`Tracks.estimates`, with the shipped estimator."""

import numpy as np
import pytest
import torch

from hipwa_mmtrack.geometry import iou
from hipwa_mmtrack.models.hipwa.estimator import BoxEstimator
from hipwa_mmtrack.trackers.estimate_features import FEATURE_COUNT
from hipwa_mmtrack.trackers.motion_features import OWN_REFERENCES
from hipwa_mmtrack.trackers.sliding_window import SlidingWindowTracker

IN_FRONT = [290, 80, 370, 280, 0.95, 0]


def walker(step, label=0):
    return [150 + 4 * step, 100, 190 + 4 * step, 210, 0.92, label]


def passing(in_front=True, label=0, **settings):
    """Each step's tracks, as a walker goes undetected from step 36 to 44, behind someone or not."""
    tracker = SlidingWindowTracker(**settings)
    bystander = IN_FRONT if in_front else np.add(IN_FRONT, [500, 0, 500, 0, 0, 0])
    return [
        tracker.update(np.array([bystander] + [walker(step, label)] * (not 36 <= step < 45), float))
        for step in range(60)
    ]


def test_a_walker_is_followed_behind_someone():
    for step, tracks in enumerate(passing(label=3)):
        estimates, hidden = tracks.estimates, 36 <= step < 45
        assert tracks.ids.tolist() == ([1] if hidden else [1, 2])
        assert estimates.ids.tolist() == [1, 2]
        assert estimates.labels.tolist() == [0, 3]
        assert estimates.indices.tolist() == [0, -1 if hidden else 1]
        assert estimates.scores.tolist() == [0.95, 0 if hidden else 0.92]
        assert iou(estimates.boxes[1], np.array(walker(step)[:4])) > (0.7 if hidden else 0.9)


@pytest.mark.parametrize("arguments", [dict(in_front=False), dict(hidden_threshold=1)])
def test_nothing_is_made_up_in_plain_view_or_against_the_users_wish(arguments):
    for tracks in passing(**arguments):
        assert tracks.estimates.ids.tolist() == tracks.ids.tolist()


def missed_in_the_open(margin, seen=60, score=0.92, others=True):
    """For how many frames a walker is reported after its last detection, this far from the edge."""
    tracker = SlidingWindowTracker()
    corners = [[0, 100 - margin, 40, 210 - margin, 0.95, 0], [900, 400, 940, 510, 0.95, 0]]
    for step in range(seen):
        tracker.update(np.array([*corners, [*walker(step)[:4], score, 0]]))
    count = 0
    for step in range(seen, seen + 30):
        estimates = tracker.update(np.array(corners)[: 2 * others]).estimates
        for box in estimates.boxes[estimates.scores == 0]:
            assert iou(box, np.array(walker(step)[:4])) > 0.7
            count += 1
    return count


def test_a_miss_in_the_open_is_bridged_for_a_third_of_a_second_at_most():
    assert 2 <= missed_in_the_open(margin=100) <= 10


def test_no_miss_is_bridged_at_the_scenes_edge_or_in_a_frame_with_no_detections():
    assert missed_in_the_open(margin=15) == 0
    assert missed_in_the_open(margin=100, others=False) == 0


def test_a_track_that_has_proved_little_is_not_carried():
    # Twice its proof is 2 * 7 * 0.7**8 = 0.8 of a frame.
    assert missed_in_the_open(margin=100, seen=8, score=0.7) == 0


def test_the_estimator_changes_neither_identities_nor_the_detections_boxes():
    for tracks, plain in zip(passing(), passing(estimate_boxes=False), strict=True):
        assert plain.estimates is plain
        np.testing.assert_equal(tracks.columns, plain.columns)


def test_a_box_that_stands_still_is_not_moved():
    for tracks in passing():
        np.testing.assert_allclose(tracks.estimates.boxes[0], IN_FRONT[:4], atol=1e-6)


def test_estimates_are_nearer_the_truth_than_a_jittery_detectors_boxes():
    rng, tracker, errors = np.random.default_rng(0), SlidingWindowTracker(), []
    for step in range(120):
        true = np.array([walker(step)], float)
        tracks = tracker.update(true + rng.normal(0, [2, 3, 2, 3, 0, 0]))
        errors.append([each.boxes - true[:, :4] for each in (tracks, tracks.estimates)])
    detected, estimated = np.abs(errors[20:]).mean((0, 2, 3))
    assert estimated < 0.8 * detected


def test_gains_and_losses_worked_out_by_hand():
    estimator = BoxEstimator().requires_grad_(False)
    estimator.output.bias[1:5] = 0.5  # half of the way to the first reference
    features, offsets = torch.zeros(2, FEATURE_COUNT), torch.zeros(2, OWN_REFERENCES, 4)
    offsets[:, 0] = torch.tensor([0.2, 0, 0, 0.4])  # which lies to the right, and is taller
    shifts, _ = estimator(features, offsets)
    assert shifts[0].tolist() == pytest.approx([0.1, -0.1, 0.1, 0.1])

    # The first object is half as tall as that box. The second does not exist.
    estimator.output.bias[0] = np.log(3)
    wanted = torch.tensor([[0.1, -0.1, 0.1, -0.5], [np.nan] * 4])
    losses = estimator.loss(features, offsets, wanted)
    assert losses["loss_box"] == pytest.approx(10 * (0.6 / 4) * (0.1 + 0.5) / 2)
    assert losses["loss_pull"] == pytest.approx(0.1**2 + 0.2**2)
    assert losses["loss_overlap"] == pytest.approx(-(np.log(0.75) + 3 * np.log(0.25)) / 4)
