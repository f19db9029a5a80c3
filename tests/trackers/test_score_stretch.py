"""Detectors whose scores run low, under the default settings."""

import numpy as np
import pytest

from hipwa_mmtrack import InputError
from hipwa_mmtrack.trackers.score_stretch import ScoreStretch
from hipwa_mmtrack.trackers.sliding_window import SlidingWindowTracker


def walk(tracker, *scores, frames=20):
    """The last tracks, after people with these scores have walked side by side."""
    for step in range(frames):
        lefts = 100 + 2 * step + 200 * np.arange(len(scores))
        rows = [[x, 50, x + 40, 160, score, 0] for x, score in zip(lefts, scores, strict=True)]
        tracks = tracker.update(np.array(rows))
    return tracks


def test_the_factor_falls_as_better_scores_come_and_never_rises():
    stretch, factors = ScoreStretch(1.3), []
    for best in (0.0, 0.6, 0.75, 0.3, 0.8, 0.99, 0.2):
        stretch.update(best)
        factors.append(stretch.factor)
    assert factors == pytest.approx([1.3, 1.3, 1.2, 1.2, 1.125, 1, 1])


def test_a_modest_detectors_objects_are_tracked_and_keep_their_scores():
    tracks = walk(SlidingWindowTracker(), 0.62, 0.55, 0.49)
    assert tracks.ids.tolist() == [1, 2]
    assert tracks.scores.tolist() == tracks.estimates.scores.tolist() == [0.62, 0.55]


def test_a_detector_that_was_once_sure_is_taken_at_its_word_until_the_next_video():
    tracker = SlidingWindowTracker()
    assert walk(tracker, 0.95, 0.6).indices.tolist() == [0]
    for _ in range(100):
        tracker.update(np.zeros((0, 6)))
    assert len(walk(tracker, 0.6)) == 0
    tracker.reset()
    assert walk(tracker, 0.6).ids.tolist() == [1]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [(dict(birth_score=0.7), []), (dict(birth_score=0.58), [0]), (dict(max_stretch=1), [])],
)
def test_a_chosen_threshold_is_held_against_the_detectors_own_scores(settings, expected):
    assert walk(SlidingWindowTracker(**settings), 0.62, 0.55).indices.tolist() == expected


def test_no_stretched_score_confirms_a_track_at_once():
    tracker = SlidingWindowTracker()
    tracker.update(np.zeros((0, 6)))
    assert len(walk(tracker, 0.8, frames=1)) == 0


@pytest.mark.parametrize("limit", [0.5, None, np.inf, np.nan])
def test_a_limit_that_cannot_stretch_is_refused(limit):
    with pytest.raises(InputError, match="max_stretch must be a number from 1"):
        SlidingWindowTracker(max_stretch=limit)
