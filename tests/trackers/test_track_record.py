import numpy as np
import pytest

from hipwa_mmtrack.trackers.motion_history import MotionHistory
from hipwa_mmtrack.trackers.track_record import record_features

BOX = np.array([[100.0, 50, 140, 150]])
RIGHT = np.array([1, 0, 1, 0])
STEP = 0.1
LAST_BOX, SLOW_FORECAST, SLOW_MEAN = 0, 2, 3


def followed(shifts, score=0.9, probability=1.0):
    """The history of a box with these shifts to the right, of which None is a miss."""
    history, quality = MotionHistory(), np.array([[score, 0, 0]])
    history.start(BOX, quality, 0)
    for frame, shift in enumerate(shifts, 1):
        if shift is not None:
            found = np.array([0]), BOX + shift * RIGHT, quality, history.forecast(frame * STEP)
            history.observe(*found, np.full((1, 1), probability), frame * STEP, STEP)
    return history


def test_a_record_worked_out_by_hand():
    (record,) = followed([4, None, 12], score=0.5, probability=0.75).state["record"]
    # The box is 40 wide, and moved by 4 and then by 8.
    assert record["errors"][LAST_BOX] == pytest.approx([(0.96 * 0.1 + 0.2) / 1.96, 0, 0, 0])
    assert record["doubts"] == pytest.approx(0.25 * (1 + np.exp([-np.inf, -0.8, -0.2])))
    assert record["proof"] == pytest.approx(2 * STEP / 256)
    assert record["missed"] == pytest.approx(0.05 / 2)
    assert (record["best_score"], record["unbroken"]) == (0.5, 0)


def test_the_best_guess_tells_a_jittery_detector_from_a_moving_object():
    frames = np.arange(1, 61)
    jittery, walking, turning = (
        followed(shifts).state["record"]["errors"][0, :, 0]
        for shifts in (4 * (-1) ** frames, 4 * frames, 4 * np.abs(frames % 20 - 10))
    )
    assert jittery[SLOW_MEAN] < jittery[LAST_BOX]
    assert walking[SLOW_FORECAST] < walking[LAST_BOX] < walking[SLOW_MEAN]
    assert turning[LAST_BOX] < turning[SLOW_FORECAST]


def test_a_new_track_is_told_its_scenes_errors_and_its_size_beside_the_others():
    history = followed([4, 8])
    history.start(BOX * np.e, np.array([[0.7, 0, 0]]), 2 * STEP)
    old, new = record_features(history.state["record"], np.array([100, 100 * np.e]))
    assert new[:16].tolist() == [0] * 16
    assert new[16:32] == pytest.approx(old[:16])
    assert (old[-1], new[-1]) == pytest.approx((-1, 1))


def test_a_track_that_has_lived_for_long_looks_like_one_that_has_lived_for_a_minute():
    records = (followed([0] * count).state["record"] for count in (600, 6000))
    minute, long = (record_features(each, np.array([100.0])) for each in records)
    np.testing.assert_allclose(minute, long, atol=1e-4)
