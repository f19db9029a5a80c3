import math
import tracemalloc

import numpy as np
import pytest
import torch
from mmdet.registry import TASK_UTILS
from mmengine.structures import BaseDataElement, InstanceData

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack import InputError, Tracker, load_config
from hipwa_mmtrack.api.other_detector import swap_detector
from hipwa_mmtrack.trackers import pixel_wise_kalman as kalman
from hipwa_mmtrack.trackers.heat_maps import PATCH_SIDE, gaussian_patches, heat_map_distances
from hipwa_mmtrack.trackers.pixel_wise import PixelWiseTracker

NOBODY = np.zeros((0, 6))


def people(*lefts, score=0.9, label=0):
    """Boxes of 40 x 100 pixels, whose Gaussians have deviations of 10 and 25."""
    return np.array([[left, 0, left + 40, 100, score, label] for left in lefts], float)


def ids_over(frames, **settings):
    tracker = PixelWiseTracker(**settings)
    return [tracker.update(frame).ids.tolist() for frame in frames]


def half_patches():
    """A map on the left half of its window, and one on the right half."""
    patches = np.zeros((2, PATCH_SIDE, PATCH_SIDE), np.float32)
    patches[0, :, : PATCH_SIDE // 2] = patches[1, :, PATCH_SIDE // 2 :] = 1
    return patches


def test_distance_of_shifted_gaussians_is_their_total_variation():
    shifts = [0, 5, 10, 18, 32, 70]
    distances = heat_map_distances(
        people(0)[:, :4], gaussian_patches(1), people(*shifts)[:, :4], gaussian_patches(6)
    )
    expected = [math.erf(shift / 10 / math.sqrt(8)) for shift in shifts]
    assert distances[0] == pytest.approx(expected, abs=0.015)


def test_distance_counts_size_height_and_shape():
    box, flat = people(0)[:, :4], np.ones((1, PATCH_SIDE, PATCH_SIDE))
    # Half the sides are a quarter of the mass: |1 - 1/4| / (1 + 1/4).
    assert heat_map_distances(box, flat, np.array([[10.0, 25, 30, 75]]), flat) == pytest.approx(0.6)
    assert heat_map_distances(box, flat, box, flat / 2) == pytest.approx(1 / 3)
    boxes = people(0, 0)[:, :4]
    assert heat_map_distances(boxes, half_patches(), boxes, half_patches()) == pytest.approx(
        1 - np.eye(2)
    )


def test_the_filter_is_mmdets():
    rng, theirs = np.random.default_rng(0), TASK_UTILS.build(dict(type="KalmanFilter"))
    boxes = people(*range(0, 60, 6))[:, :4] + rng.normal(0, 2, (10, 4))
    sides = boxes[:, 2:] - boxes[:, :2]
    measured = np.column_stack([boxes[:, :2] + sides / 2, sides[:, 0] / sides[:, 1], sides[:, 1]])
    ours, (mean, covariance) = kalman.initiate(boxes[:1]), theirs.initiate(measured[0])
    for box, measurement in zip(boxes[1:], measured[1:], strict=True):
        kalman.predict(ours)
        ours = kalman.correct(ours, box[None])
        mean, covariance = theirs.update(*theirs.predict(mean, covariance), measurement)
    assert np.r_[ours["value"][0], ours["velocity"][0]] == pytest.approx(mean)
    assert ours["variance"][0] == pytest.approx(covariance.diagonal()[:4])


def test_a_pair_matches_only_below_the_threshold():
    # A shift of 17 pixels is a distance of 0.60, and one of 21 is 0.71.
    assert ids_over([people(0), people(17)]) == [[1], [1]]
    assert ids_over([people(0), people(21)]) == [[1], [2]]
    assert ids_over([people(0), people(21)], match_threshold=0.75) == [[1], [1]]


def test_matching_is_hungarian_and_not_greedy():
    # The nearest pair is 10 with 6, which would leave 0 and 20 unmatched.
    assert ids_over([people(0, 10), people(6, 20)]) == [[2, 1], [2, 1]]


def test_only_a_confident_object_starts_a_track_but_a_weak_one_continues_it():
    frames = [people(0, score=score) for score in (0.8, 0.81, 0.5, 0.4, 0.5)]
    assert ids_over(frames) == [[], [1], [1], [], [1]]


@pytest.mark.parametrize(("gap", "identity"), [(29, 1), (30, 2)])
def test_a_track_dies_after_thirty_missed_frames(gap, identity):
    assert ids_over([people(0), *[NOBODY] * gap, people(0)])[-1] == [identity]


def test_the_filter_carries_a_heat_map_through_an_occlusion():
    seen = [people(8 * frame) for frame in range(15)]
    # Someone else stands where the walker was last seen.
    assert ids_over([*seen, *[NOBODY] * 9, people(8 * 14, 8 * 24)])[-1] == [2, 1]


def test_timestamps_bridge_dropped_frames():
    tracker = PixelWiseTracker(frame_rate=10)
    for frame in (*range(15), 24):
        tracks = tracker.update(people(8 * frame), timestamp=5 + frame / 10)
    assert tracks.ids.tolist() == [1]
    with pytest.raises(InputError, match="before the last"):
        tracker.update(NOBODY, timestamp=1)


def test_heat_maps_tell_apart_what_boxes_cannot():
    tracker, detections = PixelWiseTracker(), people(0, 0)
    first = tracker.update(detections, half_patches()).ids
    assert tracker.update(detections, half_patches()[::-1]).ids.tolist() == first[::-1].tolist()


def test_box_matching_goes_by_iou_and_ignores_heat_maps():
    # Shifts of 19 and 20 pixels are IoUs of 0.356 and 0.333.
    assert ids_over([people(0), people(19)], compare="boxes") == [[1], [1]]
    assert ids_over([people(0), people(20)], compare="boxes") == [[1], [2]]
    tracker = PixelWiseTracker(compare="boxes")
    assert [tracker.update(people(0), patch[None]).ids[0] for patch in half_patches()] == [1, 1]


def test_classes_do_not_mix():
    assert ids_over([people(0), people(0, label=1), people(0)]) == [[1], [2], [1]]


def test_a_box_without_area_is_tracked():
    assert ids_over([np.array([[5.0, 5, 5, 5, 0.9, 0]])] * 3) == [[1]] * 3


@pytest.mark.parametrize(
    "setting", [dict(compare="iou"), dict(match_threshold=65), dict(lost_frames=0)]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        PixelWiseTracker(**setting)


def test_two_hundred_overlapping_objects_need_little_memory():
    tracker, crowd = PixelWiseTracker(), people(*range(200)) * [9, 1, 9, 10.8, 1, 1]
    first = tracker.update(crowd)
    tracemalloc.start()
    second = tracker.update(crowd)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert second.ids.tolist() == first.ids.tolist()
    assert peak < 50e6


def test_the_packaged_config_tracks_boxes_alone_in_any_order():
    tracker = Tracker(config="pixelwise_tracker")
    assert tracker.update(people(0, 200)[:, :5]).ids.tolist() == [2, 1]
    tracks = tracker.update(np.r_[people(400, score=0.2), people(203, 3)])
    assert (tracks.ids.tolist(), tracks.indices.tolist()) == ([1, 2], [1, 2])
    assert tracks.boxes[:, 0].tolist() == [203, 3]
    tracker.reset()
    assert tracker.update(people(3)).ids.tolist() == [1]


def test_it_stands_in_for_a_hosts_tracker_and_starts_again_at_frame_zero():
    tracker, ids = PixelWiseTracker(), []
    for frame_id, left in ((0, 0), (1, 300), (2, 3), (0, 300)):
        rows = torch.from_numpy(people(left))
        found = InstanceData(bboxes=rows[:, :4], scores=rows[:, 4], labels=rows[:, 5].long())
        sample = BaseDataElement(pred_instances=found, metainfo=dict(frame_id=frame_id))
        ids += tracker.track(data_sample=sample).instances_id.tolist()
    assert ids == [1, 2, 1, 1]


def test_another_detector_brings_no_setting_of_hipwas_tracker(tmp_path):
    model, before = (load_config("pixelwise_tracker").model for _ in range(2))
    torch.save(dict(state_dict={"weight": torch.zeros(1)}), weights := tmp_path / "retinanet.pth")
    config = tmp_path / "retinanet.py"
    config.write_text('_base_ = "mmdet::retinanet/retinanet_r18_fpn_1x_coco.py"')
    swap_detector(model, config, weights)
    assert (model.detector.type, model.tracker) == ("RetinaNet", before.tracker)
