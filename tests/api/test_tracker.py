import numpy as np
import pytest
import torch
from plugin_cases import SMALL_DEFAULT, street_frames

from hipwa_mmtrack import InputError, Tracker


def walkers(step: int) -> np.ndarray:
    """Two boxes far apart, in numbers that every float type holds exactly."""
    return np.array([[10 + step, 20, 50 + step, 120, 0.9375], [200 - step, 30, 240, 130, 0.875]])


@pytest.fixture(scope="module")
def shared() -> Tracker:
    return Tracker(cfg_options=SMALL_DEFAULT)


@pytest.fixture
def tracker(shared):
    shared.reset(30)
    return shared


@pytest.fixture(scope="module")
def frame():
    return street_frames(1)[0]


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.float16,
        np.float32,
        np.asfortranarray,
        lambda rows: torch.tensor(rows, dtype=torch.bfloat16),
        lambda rows: torch.tensor(rows, requires_grad=True),
    ],
)
def test_any_container_and_float_type(tracker, convert):
    for step in range(3):
        tracks = tracker.update(convert(walkers(step)))
        assert tracks.ids.tolist() == [1, 2]
        np.testing.assert_array_equal(tracks.boxes, walkers(step)[:, :4])


def test_frames_may_be_tensors_views_or_absent(tracker, frame):
    backwards = frame[..., ::-1].copy()[..., ::-1]
    for step, image in enumerate([frame, torch.tensor(frame), None, backwards, frame]):
        assert tracker.update(walkers(step), image).ids.tolist() == [1, 2]


@pytest.mark.parametrize("nothing", [[], np.zeros((0, 5)), np.zeros(0), torch.zeros(0, 6)])
def test_an_empty_frame_keeps_the_tracks(tracker, frame, nothing):
    tracker.update(walkers(0), frame)
    tracker.update(walkers(1), frame)
    assert tracker.update(nothing, frame).boxes.shape == (0, 4)
    assert tracker.update(walkers(3), frame).ids.tolist() == [1, 2]


def test_input_is_neither_changed_nor_kept(tracker, frame):
    rows, image = np.column_stack([walkers(0), [0, 0]]), frame.copy()
    tracks = tracker.update(rows, image)
    np.testing.assert_array_equal(rows[:, :5], walkers(0))
    np.testing.assert_array_equal(image, frame)
    rows[:], image[:] = 0, 0
    np.testing.assert_array_equal(tracks.boxes, walkers(0)[:, :4])
    tracks.ids[:], tracks.boxes[:] = 0, 0
    assert tracker.update(walkers(1), frame).ids.tolist() == [1, 2]


def test_indices_are_the_callers_rows(tracker):
    tracker.update(walkers(0))
    left, right = walkers(1)
    tracks = tracker.update([[90, 90, 99, 99, 0.01], right, left])
    assert dict(zip(tracks.indices.tolist(), tracks.ids.tolist(), strict=True)) == {1: 2, 2: 1}


def test_an_identity_never_changes_class(tracker, frame):
    seen = [tracker.update([[10, 20, 50, 120, 0.9, label]], frame) for label in (0, 0, 2, 2, 0)]
    assert [(t.ids.item(), t.labels.item()) for t in seen] == [
        (1, 0),
        (1, 0),
        (2, 2),
        (2, 2),
        (1, 0),
    ]


def test_instances_share_nothing_and_reset_starts_again(tracker):
    other = Tracker()
    tracker.update(walkers(0))
    assert other.update(walkers(0)[1:]).ids.tolist() == [1]
    assert tracker.update(walkers(1)[1:]).ids.tolist() == [2]
    tracker.reset()
    assert tracker.update(walkers(2)[1:]).ids.tolist() == [1]


def test_timestamps_age_a_lost_track(tracker):
    tracker.update(walkers(0), timestamp=0)
    tracker.update([], timestamp=0.1)
    assert tracker.update(walkers(0), timestamp=1000).ids.tolist() == [3, 4]


GOOD = [0, 0, 10, 10, 0.9, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.zeros((2, 4))], r"\(N, 5\) or \(N, 6\).*not \(2, 4\)"),
        ([GOOD], r"not \(6,\)"),
        ([[GOOD, [1, 2]]], "array of numbers"),
        ([[GOOD, [0, np.nan, 10, 10, 0.9, 0]]], "row 1.*not finite"),
        ([[GOOD, GOOD, [10, 0, 5, 10, 0.9, 0]]], "row 2.*inverted"),
        ([[[0, 0, 10, 10, 90, 0]]], "row 0.*score"),
        ([[[0, 0, 10, 10, 0.9, 0.5]]], "row 0.*class"),
        ([[GOOD], np.zeros((3, 8, 8), np.uint8)], r"not \(3, 8, 8\) uint8"),
        ([[GOOD], torch.zeros(8, 8, 3, dtype=torch.bfloat16)], "bfloat16"),
        ([[GOOD], None, "noon"], "timestamp.*noon"),
        ([[GOOD], None, -1], "before the last"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(tracker, arguments, message):
    tracker.update(walkers(0))
    with pytest.raises(InputError, match=message):
        tracker.update(*arguments)
    assert tracker.update(walkers(1)).ids.tolist() == [1, 2]


def test_a_bad_frame_rate_changes_nothing(tracker):
    tracker.update(walkers(0))
    with pytest.raises(InputError, match="frame rate"):
        tracker.reset(0)
    assert tracker.update(walkers(1)[1:]).ids.tolist() == [2]


def test_the_callers_autocast_changes_nothing(tracker, frame):
    people = [[10, 20, 50, 120, 0.95], [200, 30, 240, 130, 0.85]]
    with torch.autocast("cpu", torch.bfloat16):
        assert [tracker.update(people, frame).ids.tolist() for _ in range(2)] == [[1, 2]] * 2
