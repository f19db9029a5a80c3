"""Colour signatures, the tracks' memory of them, and the shipped colour term."""

import numpy as np
import pytest

from hipwa_mmtrack import Tracker
from hipwa_mmtrack.trackers.colour_memory import FEATURE_COUNT, ColourMemory
from hipwa_mmtrack.trackers.colour_signatures import STRIPES, colour_signatures

RED, BLUE, GREEN, GREY = (30, 30, 200), (200, 40, 30), (40, 190, 40), (120, 120, 120)
SAME, UNLIKE = np.log(0.005) + 2, np.log(1.005) + 2
FIRST = np.zeros(1, int)


def scene(*people):
    """A frame and its detections, from (left, top, shirt, trousers) given back to front."""
    image = np.full((260, 400, 3), GREY, np.uint8)
    for left, top, shirt, trousers in people:
        image[top : top + 48, left : left + 40] = shirt
        image[top + 48 : top + 96, left : left + 40] = trousers
    rows = [[left, top, left + 40, top + 96, 0.95, 0] for left, top, *_ in people]
    return image, np.array(rows, float).reshape(-1, 6)


def wearing(shirt, trousers):
    return colour_signatures(*scene((100, 50, shirt, trousers)))


def test_stripes_agree_where_the_colours_do():
    a, b = wearing(RED, BLUE), wearing(RED, GREEN)
    np.testing.assert_allclose((a.stripes * b.stripes).sum(2), [[1] * 4 + [0] * 4], atol=1e-5)
    np.testing.assert_allclose(a.seen, 1, atol=1e-5)


def test_a_signature_does_not_depend_on_the_size_or_layout_of_the_image():
    image, rows = scene((100, 50, RED, BLUE))
    larger = image.repeat(3, 0).repeat(3, 1)[..., ::-1].copy()[..., ::-1]
    found = colour_signatures(larger, rows * [3, 3, 3, 3, 1, 1])
    np.testing.assert_allclose(found.stripes, wearing(RED, BLUE).stripes, atol=1e-5)


def test_what_is_behind_a_box_or_out_of_the_frame_is_not_seen():
    image, rows = scene((100, 50, RED, RED), (100, 98, BLUE, BLUE), (300, 212, GREEN, GREEN))
    seen = colour_signatures(image, rows).seen
    np.testing.assert_allclose(seen[:, 0], 1, atol=1e-5)
    np.testing.assert_allclose(seen[:, -1], [0.1, 1, 0], atol=0.01)
    rows[1, 4] = 0.3  # a doubtful box hides nothing
    assert colour_signatures(image, rows).seen[0] == pytest.approx([1] * STRIPES, abs=1e-5)


def distances(memory, signatures):
    """(scales, 3): to the whole box, its upper half and its lower half."""
    features = memory.compare(signatures, FIRST, FIRST)
    assert features.shape == (1, FEATURE_COUNT)
    return features[0, :9].reshape(3, 3)


def watched(*outfits):
    memory = ColourMemory()
    memory.start(1)
    for outfit in outfits:
        memory.observe(outfit, FIRST, np.ones(1), np.full(1, 0.1))
    return memory


def test_distances_are_those_of_the_halves_that_differ():
    found = distances(watched(wearing(RED, BLUE)), wearing(RED, GREEN))
    np.testing.assert_allclose(found, [[np.log(0.505) + 2, SAME, UNLIKE]] * 3, atol=1e-3)


def test_the_slow_mean_outlasts_a_brief_swap():
    before, during = wearing(RED, RED), wearing(BLUE, BLUE)
    last, present, slow = distances(watched(*[before] * 40, *[during] * 5), before)[:, 0]
    assert last == pytest.approx(UNLIKE, abs=0.01)
    assert slow < -1 < 1 < present


@pytest.fixture(scope="module")
def tracker():
    no_tokens = dict.fromkeys(["model.trunk", "model.encoder", "model.head"])
    return Tracker(cfg_options=no_tokens)


def identities(tracker, *people, with_frame=True):
    image, rows = scene(*people)
    tracks = tracker.update(rows, image if with_frame else None)
    return tracks.ids.tolist()


@pytest.mark.parametrize("turn_back", [False, True])
def test_colours_tell_whether_two_who_met_out_of_sight_passed_or_turned_back(tracker, turn_back):
    tracker.reset(30)
    for t in range(50):
        red, blue = (60 + 2 * t, 50, RED, RED), (300 - 2 * t, 50, BLUE, BLUE)
        before = identities(tracker, red, blue)
    for _ in range(30):
        identities(tracker)
    for t in range(5):
        left, right = 150 - t, 210 + t
        red_at, blue_at = (left, right) if turn_back else (right, left)
        after = identities(tracker, (red_at, 50, RED, RED), (blue_at, 50, BLUE, BLUE))
    assert after == before


def test_a_team_in_one_kit_is_followed_by_motion(tracker):
    tracker.reset(30)
    seen = {
        tuple(identities(tracker, (60 + 4 * t, 50, RED, BLUE), (300 - 4 * t, 58, RED, BLUE)))
        for t in range(60)
    }
    assert len(seen) == 1


def test_frames_may_come_and_go_and_boxes_may_be_empty_or_outside(tracker):
    tracker.reset(30)
    for t in range(12):
        assert identities(tracker, (100 + t, 50, RED, BLUE), with_frame=t % 5 > 1) == [1]
    image, rows = scene((112, 50, RED, BLUE))
    odd = [[5, 5, 5, 5, 0.95, 0], [-900, -900, -800, -700, 0.95, 0], [1e6, 0, 1e7, 9, 0.95, 0]]
    for _ in range(3):
        ids = tracker.update(np.vstack([rows, odd]), image).ids
        assert (ids[0], len(set(ids))) == (1, 4)
