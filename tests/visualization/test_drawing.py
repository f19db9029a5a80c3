from itertools import combinations

import numpy as np
import pytest

from hipwa_mmtrack.tracks import Tracks
from hipwa_mmtrack.visualization.drawing import draw_regions, draw_tracks, identity_colour

GREY = np.full((200, 300, 3), 90, np.uint8)


def tracks(*boxes, label=0):
    rows = np.arange(len(boxes))
    return Tracks(rows + 1, np.reshape(boxes, (-1, 4)), rows * 0 + 1.0, rows * 0 + label, rows)


def painted(image):
    return (image != 90).any(axis=2)


def test_identities_that_appear_together_have_distinct_colours():
    colours = [np.array(identity_colour(identity)) for identity in range(1, 13)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 50


def test_draws_each_box_in_its_colour_on_a_copy():
    drawn = draw_tracks(GREY, tracks((20, 50, 80, 150), (120.4, 50, 180, 150)))
    assert tuple(drawn[100, 20]) == tuple(drawn[150, 50]) == identity_colour(1)
    assert tuple(drawn[100, 120]) == identity_colour(2)
    assert not painted(drawn)[55:145, 25:75].any()
    assert not painted(GREY).any()


def test_names_the_class_only_where_there_are_several():
    box = (20, 50, 80, 150)
    bare = draw_tracks(GREY, tracks(box))
    np.testing.assert_array_equal(draw_tracks(GREY, tracks(box), ["person"]), bare)
    car, bicycle = (draw_tracks(GREY, tracks(box, label=n), ["car", "bicycle"]) for n in (0, 1))
    assert painted(bare).sum() < painted(car).sum() < painted(bicycle).sum()


@pytest.mark.parametrize(("height", "width"), [(120, 160), (2160, 3840)])
def test_labels_are_legible_at_any_size(height, width):
    top = height // 2
    drawn = draw_tracks(np.full((height, width, 3), 90, np.uint8), tracks((9, top, 99, height)))
    ink_rows = (drawn[:top].max(axis=2) < 90).any(axis=1).sum()
    assert ink_rows >= max(7, height / 80)


def test_a_box_past_the_edges_keeps_its_label_in_view():
    drawn = draw_tracks(GREY, tracks((-1e12, -40, 100, 1e12)))
    assert tuple(drawn[0, 0]) == tuple(drawn[199, 100]) == identity_colour(1)
    assert not painted(drawn)[30:, :95].any()


@pytest.mark.parametrize("boxes", [[], [(400, 50, 450, 150)], [(np.nan, 0, 50, 50)]])
def test_nothing_in_view_draws_nothing(boxes):
    np.testing.assert_array_equal(draw_tracks(GREY, tracks(*boxes)), GREY)


def test_regions_show_parts_union_and_context():
    body, union = np.array([[100.0, 40, 160, 130]]), np.array([[50.0, 20, 200, 170]])
    low, high = (draw_regions(GREY, body, union, (3, 2), np.array([n])) for n in (0.1, 0.9))
    white = (low == 255).all(axis=2)
    assert np.flatnonzero(white[:, 110]).tolist() == [40, 70, 100, 130]
    assert np.flatnonzero(white[50]).tolist() == [100, 130, 160]
    assert np.flatnonzero(painted(low)[30]).tolist() == [48, 202]
    assert np.flatnonzero((low != high).any(axis=(1, 2))).min() > 130
    assert not painted(GREY).any()


def test_no_regions_draw_nothing():
    none = np.empty((0, 4))
    np.testing.assert_array_equal(draw_regions(GREY, none, none, (2, 2), np.empty(0)), GREY)
