"""Someone who steps in front of a walker does not take over the walker's identity."""

import math

import numpy as np
import pytest

from hipwa_mmtrack.trackers.motion_history import MotionHistory
from hipwa_mmtrack.trackers.sliding_window import SlidingWindowTracker
from hipwa_mmtrack.trackers.sudden_growth import sudden_growth
from hipwa_mmtrack.trackers.track_record import SLOW_FORECAST


def growth_of(height, errors, weight=10.0, gap=0.0):
    """For a box of this height and the first of some tracks, each 100 tall with its usual error."""
    history = MotionHistory()
    history.start(np.tile([0.0, 0, 40, 100], (len(errors), 1)), np.ones((len(errors), 3)), 0.0)
    history.state["record"]["errors"][:, SLOW_FORECAST, 3] = errors
    history.state["record"]["error_weight"] = weight
    box, first = np.array([[0.0, 0, 40, height]]), np.zeros(1, np.int64)
    found = box, np.ones(1, bool), first, first
    return sudden_growth(history.state, history.forecast(gap), *found, gap)[0]


@pytest.mark.parametrize(
    ("logarithm", "excess"), [(-0.5, 0), (0, 0), (0.04, 0), (0.06, 1), (0.1, 3), (0.5, 4)]
)
def test_growth_is_counted_in_usual_errors(logarithm, excess):
    # The least error is 0.01, and a record of weight 10 adds 0.01.
    assert growth_of(100 * math.exp(logarithm), [0]) == pytest.approx(excess)


def test_a_lost_track_and_a_new_one_are_less_sure():
    assert growth_of(100 * math.exp(0.09), [0], gap=1.0) == pytest.approx(0.09 / 0.03 - 2)
    assert growth_of(200, [0], weight=0.0) == 0


@pytest.mark.parametrize(("others_error", "share"), [(0.08, 1), (0.1, 0.5), (0.14, 0)])
def test_the_doubt_fades_in_a_lively_scene(others_error, share):
    assert growth_of(200, [0, others_error]) == pytest.approx(4 * share)


def identities(tracker, heights, last_score=0.92):
    """Of one box that walks for two seconds, and then takes these heights."""
    rng, ids = np.random.default_rng(0), []
    for frame, height in enumerate([100] * 60 + heights):
        left = 100 + 2 * min(frame, 60)
        box = rng.normal([left, 150 - height / 2, left + 0.4 * height, 150 + height / 2], 0.7)
        score = 0.92 if frame < 60 else last_score
        ids += tracker.update(np.array([[*box, score, 0]])).ids.tolist()
    return ids[60:]


def test_a_nearer_person_gets_a_new_identity():
    assert identities(SlidingWindowTracker(), [130] * 10) == [2] * 10
    assert identities(SlidingWindowTracker(growth_weight=0), [130] * 10) == [1] * 10


def test_someone_who_stands_up_keeps_their_identity():
    assert identities(SlidingWindowTracker(), [*range(100, 150, 3)] + [150] * 13) == [1] * 30


def test_a_weak_box_is_not_doubted():
    results = [
        identities(SlidingWindowTracker(growth_weight=weight), [120] * 10, last_score=0.6)
        for weight in (0, 100)
    ]
    assert results[0] == results[1] != []
