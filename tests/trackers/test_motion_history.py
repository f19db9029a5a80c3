import cv2
import numpy as np
import pytest

from hipwa_mmtrack.trackers.camera import CameraMotion
from hipwa_mmtrack.trackers.matching import match
from hipwa_mmtrack.trackers.motion_features import candidate_pairs
from hipwa_mmtrack.trackers.motion_history import MotionHistory
from hipwa_mmtrack.trackers.quality import detection_quality

BOX = np.array([[100.0, 50, 140, 150]])
QUALITY = np.array([[0.9, 0, 0]])
SURE = np.ones((1, 1), np.float32)


def walked(times, scale=1.0):
    """The history of a box that moves right at 60 pixels a second."""
    history = MotionHistory()
    history.start(BOX * scale, QUALITY, 0)
    for time in times:
        box = (BOX + 60 * time * np.array([1, 0, 1, 0])) * scale
        step = time - history.state["last_time"][0]
        history.observe(np.array([0]), box, QUALITY, history.forecast(time), SURE, time, step)
    return history


@pytest.mark.parametrize("rate", [6, 30])
def test_the_slow_fit_forecasts_a_steady_walk_at_any_frame_rate(rate):
    forecast = walked(np.arange(1, 2 * rate + 1) / rate).forecast(2.5)[0, -1]
    assert forecast == pytest.approx([250, 50, 290, 150], abs=1)


def test_the_camera_carries_and_scales_the_history():
    history = walked([])
    history.move_with_camera(np.array([[2.0, 0, 10], [0, 2, -20]]))
    np.testing.assert_allclose(history.forecast(1)[0], [[210, 80, 290, 280]] * 4)


def test_features_do_not_depend_on_the_size_of_the_image():
    features = []
    for scale in (1, 7):
        history = walked([0.1, 0.2, 0.3], scale)
        boxes = np.array([[125.0, 52, 163, 149], [900, 0, 940, 100]]) * scale
        quality, allowed = QUALITY.repeat(2, 0), np.ones((2, 1), bool)
        pairs = candidate_pairs(history, history.forecast(0.4), boxes, quality, allowed, 0.4)
        assert (pairs.tracks.tolist(), pairs.detections.tolist()) == ([0], [0])
        features.append(pairs.features)
    np.testing.assert_allclose(*features, atol=1e-4)


def test_only_the_box_behind_counts_as_hidden():
    detections = np.array([[0, 0, 10, 10, 0.7], [5, 0, 15, 20, 0.9]])
    np.testing.assert_allclose(detection_quality(detections), [[0.7, 0.2, 0.5], [0.9, 0.2, 0]])


def test_matching_takes_the_best_total_among_pairs_above_the_threshold():
    rows, columns = match(np.array([[0.9, 0.8, 0], [0.7, 0.1, 0], [0, 0, 0.3]]), 0.3)
    assert (rows.tolist(), columns.tolist()) == ([0, 1], [1, 0])


def test_camera_motion_measures_a_pan_and_gives_none_without_texture():
    noise = np.random.default_rng(0).integers(0, 255, (50, 90, 3), np.uint8)
    world, camera = cv2.resize(noise, (900, 500)), CameraMotion()
    assert camera.update(world[:432, :768], BOX) is None
    transform = camera.update(world[8:440, 20:788], BOX)
    np.testing.assert_allclose(transform[:, :2], np.eye(2), atol=0.005)
    np.testing.assert_allclose(transform[:, 2], [-20, -8], atol=0.7)
    blank = np.zeros((432, 768, 3), np.uint8)
    camera.update(blank, BOX)
    assert camera.update(blank, BOX) is None


@pytest.mark.parametrize("shift", [-300, -4, -0.01, 0, 0.01, 4, 300])
def test_a_shift_is_given_as_its_arcsinh(shift):
    history, box = walked([]), BOX + np.array([shift, 0, shift, 0])
    pairs = candidate_pairs(history, history.forecast(1), box, QUALITY, np.ones((1, 1), bool), 1)
    # In tenths of the box's width, from the track's last box.
    assert pairs.features[0, :4] == pytest.approx(np.arcsinh([shift / 4, 0] * 2), abs=1e-6)
