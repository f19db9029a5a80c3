"""Identities over time. The default tracker runs on the shipped motion term."""

import cv2
import numpy as np
import pytest
import torch
from toy_scenes import one_hot_head

from hipwa_mmtrack import InputError, load_config
from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead
from hipwa_mmtrack.trackers.sliding_window import SlidingWindowTracker

NOBODY = np.zeros((0, 6))


def person(x, y=100.0, score=0.95, label=0):
    return [x, y, x + 40, y + 100, score, label]


def ids_of(tracker, people, **arguments):
    """The identity of each row, or None where it has none."""
    tracks = tracker.update(np.array(people, float).reshape(-1, 6), **arguments)
    by_row = dict(zip(tracks.indices.tolist(), tracks.ids.tolist(), strict=True))
    return tuple(by_row.get(row) for row in range(len(people)))


def wearing(*outfits):
    """Tokens for people who are given by falling score."""
    return lambda kept: torch.eye(8)[list(outfits)]


@pytest.fixture(scope="module")
def paper_settings():
    settings = load_config("_base_/paper_tracker").paper_tracker
    return {key: value for key, value in settings.items() if key != "type"}


@pytest.fixture
def tracker():
    return SlidingWindowTracker()


def test_two_walkers_cross(tracker):
    seen = {ids_of(tracker, [person(100 + 4 * t), person(340 - 4 * t, 108)]) for t in range(60)}
    assert len(seen) == 1


def test_an_occlusion_longer_than_the_window(tracker):
    seen = set()
    for t in range(100):
        hidden = 40 <= t < 40 + tracker.window + 10
        seen.add(ids_of(tracker, [person(600, 300)] + ([] if hidden else [person(100 + 3 * t)])))
    assert len(seen) == 2  # with the walker, and without


def test_a_track_that_is_lost_for_too_long_is_not_continued(tracker):
    assert ids_of(tracker, [person(100)], timestamp=0) == (1,)
    tracker.update(NOBODY, timestamp=1)
    assert ids_of(tracker, [person(100)], timestamp=1 + tracker.lost_seconds) == (2,)


@pytest.mark.parametrize("timed", [True, False])
def test_dropped_frames_are_bridged_by_their_timestamps(tracker, timed):
    # After the gap, each of a file of walkers is nearest to where the one ahead was last seen.
    seen = set()
    for t in [*range(40), *range(59, 70)]:
        people = [person(3 * t + 80 * k) for k in range(3)]
        seen.add(ids_of(tracker, people, timestamp=t / 30 if timed else None))
    assert (len(seen) == 1) == timed


def test_a_sudden_pan_is_removed(tracker):
    # The camera jerks by exactly the spacing of a row of people who stand still.
    noise = np.random.default_rng(0).integers(0, 255, (30, 60, 3), np.uint8)
    world = cv2.resize(noise, (1400, 600), interpolation=cv2.INTER_CUBIC)
    seen = set()
    for left in [0] * 10 + [50, 100, 150] + [150] * 5:
        people = [person(400 + 50 * k - left) for k in range(4)]
        seen.add(ids_of(tracker, people, image=world[:, left : left + 1100]))
    assert len(seen) == 1


def test_a_weak_detection_continues_a_track_but_starts_none(tracker):
    for t in range(10):
        ids_of(tracker, [person(100 + t)])
    assert ids_of(tracker, [person(110, score=0.35), person(500, score=0.35)]) == (1, None)
    assert ids_of(tracker, [person(111, score=0.05), person(500, score=0.35)]) == (None, None)


def test_weak_detections_alone_do_not_keep_a_track_on_show(tracker):
    for _ in range(10):
        ids_of(tracker, [person(100)])
    assert [ids_of(tracker, [person(100, score=0.6)]) for _ in range(40)] == [(1,)] * 30 + [
        (None,)
    ] * 10
    assert ids_of(tracker, [person(100)]) == (1,)


def test_a_doubtful_track_is_shown_from_its_second_frame(tracker):
    score = (tracker.birth_score + tracker.confirm_score) / 2
    tracker.update(NOBODY)
    assert ids_of(tracker, [person(100, score=score), person(500, score=score)]) == (None, None)
    assert ids_of(tracker, [person(101, score=score)]) == (1,)


def test_an_identity_does_not_change_class(tracker):
    assert ids_of(tracker, [person(100, label=0)]) == (1,)
    assert ids_of(tracker, [person(100, label=2)]) == (2,)


@pytest.mark.parametrize(("outfits", "expected"), [((0, 1), (1, 2)), ((1, 0), (2, 1))])
def test_appearance_decides_where_motion_cannot(outfits, expected):
    tracker = SlidingWindowTracker(one_hot_head(), SlidingWindowTracker().motion)
    for _ in range(10):
        ids_of(tracker, [person(100, 60), person(100, 140, score=0.94)], encode=wearing(0, 1))
    for _ in range(tracker.window + 5):
        tracker.update(NOBODY)
    # One stood behind the other, and now they stand side by side. Only the memory past the
    # window can tell who went where.
    assert (
        ids_of(tracker, [person(80), person(120, score=0.94)], encode=wearing(*outfits)) == expected
    )


def test_a_shared_box_is_matched_by_motion_whatever_it_shows():
    tracker = SlidingWindowTracker(one_hot_head(), SlidingWindowTracker().motion)
    seen = set()
    for t in range(60):
        people = [person(100 + 4 * t), person(340 - 4 * t, 108, score=0.94)]
        outfits = (1, 0) if abs(t - 30) < 3 else (0, 1)  # misread while they overlap
        seen.add(ids_of(tracker, people, encode=wearing(*outfits)))
    assert seen == {(1, 2)}


def test_the_papers_tracker_ignores_position(paper_settings):
    tracker = SlidingWindowTracker(one_hot_head(), **paper_settings)
    people = [person(0), person(900, score=0.8)]
    assert ids_of(tracker, people, encode=wearing(0, 1)) == (1, 2)
    assert ids_of(tracker, people, encode=wearing(1, 0)) == (2, 1)
    assert ids_of(tracker, people, encode=wearing(2, 0)) == (3, 1)
    assert ids_of(tracker, [person(0, score=0.5)], encode=wearing(0)) == (None,)
    with pytest.raises(InputError, match="needs frames"):
        tracker.update(NOBODY)


@pytest.mark.parametrize(("missed", "identity"), [(22, 1), (23, 2)])
def test_the_papers_tracker_forgets_what_leaves_its_window(paper_settings, missed, identity):
    tracker = SlidingWindowTracker(one_hot_head(), **paper_settings)
    ids_of(tracker, [person(0)], encode=wearing(0))
    for _ in range(missed):
        tracker.update(NOBODY, encode=wearing())
    assert ids_of(tracker, [person(0)], encode=wearing(0)) == (identity,)


@pytest.mark.parametrize("seed", range(4))
def test_identities_are_unique_never_reused_and_blind_to_order(seed):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    head, motion = GlobalAssociationHead(8, 1, banded=True).eval(), SlidingWindowTracker().motion
    plain, shuffled = (SlidingWindowTracker(head, motion, frame_rate=5) for _ in range(2))

    def encode(kept):
        return torch.from_numpy(np.sin(kept[:, :4].repeat(2, 1) / 50)).float()

    places, last_seen = rng.uniform(0, 300, (14, 2)), {}
    for frame in range(80):
        places += rng.normal(0, 4, places.shape)
        present = rng.random(14) < (0 if 30 <= frame < 55 else 0.7)
        rows = [
            person(*p.round(-1), rng.choice([0.3, 0.7, 0.95]), k % 2) for k, p in enumerate(places)
        ]
        people = np.unique(np.array(rows)[present], axis=0)
        order, with_frame = rng.permutation(len(people)), encode if frame % 7 else None
        ids = ids_of(plain, people, encode=with_frame)
        assert ids_of(shuffled, people[order], encode=with_frame) == tuple(ids[i] for i in order)
        shown = [each for each in ids if each is not None]
        assert len(set(shown)) == len(shown)
        assert all(frame - last_seen.get(each, frame) <= 5 * plain.lost_seconds for each in shown)
        last_seen |= dict.fromkeys(shown, frame)
    assert sorted(last_seen) == list(range(1, len(last_seen) + 1))


def test_five_hundred_people(tracker):
    grid = np.array([person(60 * x, 120 * y) for x in range(25) for y in range(20)])
    seen = {ids_of(tracker, grid + np.array([2, 1, 2, 1, 0, 0]) * t) for t in range(4)}
    assert len(seen) == 1
    assert set(seen.pop()) == set(range(1, 501))


def test_a_detector_that_finds_too_much_is_refused(tracker):
    with pytest.raises(InputError, match=r"2001 detections.*limit is 2000"):
        ids_of(tracker, [person(x) for x in range(2001)])
    assert ids_of(tracker, [person(0)] + [person(0, score=0.01)] * 3000)[0] == 1
