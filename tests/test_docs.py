"""The Python examples of the docs, as typed. The commands are run by their features' tests."""

import numpy as np
import pytest
import torch
import torchvision
from plugin_cases import ROOT, demo_frames, example, write_video

from hipwa_mmtrack import load_config
from hipwa_mmtrack.api.building import build_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("docs") / "video.mp4", demo_frames(2)).parent


@pytest.fixture
def run(folder, monkeypatch):
    """Run an example beside a short video.mp4, and return its variables."""
    monkeypatch.chdir(folder)

    def run(page, words):
        variables = {}
        exec(example(page, words), variables)
        return variables

    return run


def test_tracker(run):
    assert run("python-api", "range(3)")["tracks"].ids.tolist() == [1, 2]


def test_torchvision(run, monkeypatch):
    build = torchvision.models.detection.ssdlite320_mobilenet_v3_large

    def sure_of_people(weights):
        torch.manual_seed(0)
        detector = build(weights_backbone=None, detections_per_img=3)  # no download
        for level in detector.head.classification_head.module_list:
            level[-1].bias.data[1::91] = 10
        return detector

    monkeypatch.setattr(torchvision.models.detection, build.__name__, sure_of_people)
    variables = run("python-api", "ssdlite")
    tracks = variables["tracks"]
    assert tracks.labels.tolist() == [1, 1, 1]
    np.testing.assert_array_equal(tracks.boxes, variables["found"]["boxes"][tracks.indices])


def test_supervision(run):
    variables = run("python-api", "supervision")
    track, detections = variables["track"], variables["sv"].Detections
    seen = detections(
        np.array([[90.0, 90, 99, 99], [200, 30, 240, 130], [10, 20, 50, 120]]),
        confidence=np.array([0.01, 0.85, 0.9]),
        class_id=np.zeros(3, int),
        data=dict(name=np.array(["noise", "right", "left"])),
    )
    for order in ([0, 1, 2], [2, 0, 1]):
        tracked = track(seen[order], None)
        assert dict(zip(tracked["name"], tracked.tracker_id, strict=True)) == dict(left=1, right=2)
    assert len(track(detections.empty(), None)) == 0


def test_track_video(run, capsys):
    run("python-api", "track_video")
    assert {"0 person 1", "1 person 1"} <= set(capsys.readouterr().out.splitlines())


@pytest.mark.filterwarnings("ignore:dataset_meta or class names")
def test_mmdets_inference_api(run):
    variables = run("hosts", "mmdet.apis")
    assert variables["model"].tracker.frame_rate == 10
    assert 1 in variables["tracks"].instances_id


def test_the_stock_configs_change_only_what_the_page_shows():
    for path in (ROOT / "configs" / "hosts").glob("mm*_*.py"):
        assert path.read_text().endswith(example("hosts", "_delete_"))


def test_a_config_that_inherits_from_ours(tmp_path):
    (tmp_path / "mine.py").write_text(example("install", "_base_"))
    assert build_model(tmp_path / "mine.py", detections_given=True).tracker.lost_seconds == 5


def test_a_config_for_another_detector(tmp_path):
    (tmp_path / "retinanet.py").write_text(example("detectors", "retinanet"))
    cfg = load_config(tmp_path / "retinanet.py")
    assert cfg.train_dataloader.dataset.sources.mot17.classes == [(1,), (3,)]
    small = {"model.test_size": (128, 96), "model.encoder.embed_dims": 16}
    model = build_model(cfg, cfg_options=small | {"model.head.embed_dims": 16})
    model.mark_trained()
    pyramid = model.run_detector(demo_frames(1)[0])[0].pyramid
    for level, stride in zip(pyramid, cfg.model.encoder.strides, strict=False):
        assert level.shape == (1, cfg.model.encoder.in_channels, 96 // stride, 128 // stride)
    assert (type(model.detector).__name__, model.detector.bbox_head.num_classes) == ("RetinaNet", 2)
