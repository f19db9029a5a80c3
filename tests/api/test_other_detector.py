"""`--detector`, with mmdet's stock configs and checkpoints as its Runner writes them."""

import pickle

import numpy as np
import pytest
import torch
from mmengine.logging import MessageHub
from plugin_cases import (
    TINY_DETECTORS,
    as_flags,
    demo_frames,
    example_commands,
    random_detector,
    read_rows,
    street_frames,
    under,
    write_video,
)

from hipwa_mmtrack import InputError, load_config
from hipwa_mmtrack.api.building import build_model
from hipwa_mmtrack.cli.main import main
from hipwa_mmtrack.models import inference

from mmdet import apis  # isort: skip  # after us, since it needs the stand-in for mmcv's ops

STOCK_DETECTORS = {
    "yolox": "mmdet::yolox/yolox_s_8xb8-300e_coco.py",
    "rtmdet": "mmdet::rtmdet/rtmdet_s_8xb32-300e_coco.py",
    "faster_rcnn": "mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py",
    "detr": "mmdet::detr/detr_r50_8xb2-150e_coco.py",
    "centernet": "mmdet::centernet/centernet_r18_8xb16-crop512-140e_coco.py",  # adds a border
    "ssd": "mmdet::ssd/ssdlite_mobilenetv2-scratch_8xb24-600e_coco.py",  # stretches the frame
}
SHRUNK = TINY_DETECTORS | {
    "centernet": {"neck.num_deconv_filters": (16, 16, 64)},
    "ssd": {"test_cfg.score_thr": 0, "test_cfg.nms_pre": 50},
}
NAMES = tuple(f"kind{label}" for label in range(80))


@pytest.fixture(scope="module")
def frame():
    return street_frames(1)[0][:250]


def stock_config(name):
    """A shrunken stock config, whose test pipeline has the same steps at a smaller size."""
    cfg = load_config(STOCK_DETECTORS[name], under("model", SHRUNK[name]))
    for step in cfg.test_dataloader.dataset.pipeline:
        step.update({key: (128, 128) for key in ("scale", "size") if step.get(key)})
    return cfg


def save_checkpoint(path, detector, prefix="", **meta):
    logs = MessageHub("training")
    logs.update_scalar("train/loss", 0.5)
    state = detector.state_dict(prefix=prefix) | {"ema_backbone_weight": torch.ones(1)}
    torch.save(dict(meta=meta, state_dict=state, message_hub=logs.state_dict()), path)
    return path


@pytest.mark.parametrize("name", STOCK_DETECTORS)
def test_it_finds_what_it_finds_in_mmdet(tmp_path, monkeypatch, frame, name):
    cfg = stock_config(name)
    detector, meta = random_detector(cfg.model), dict(dataset_meta=dict(classes=NAMES))
    checkpoint = save_checkpoint(tmp_path / "zoo.pth", detector, **meta)
    stock = apis.init_detector(cfg.copy(), str(checkpoint), palette="random", device="cpu")
    expected = apis.inference_detector(stock, frame).pred_instances[:5]

    monkeypatch.setattr(inference, "fastest_dtype", lambda device: torch.float32)
    model = build_model(detector=stock_config(name), detector_checkpoint=checkpoint, device="cpu")
    found = model.track(frame, None, None).detections
    assert model.class_names == NAMES
    assert len(expected) == 5
    for box, score, label in zip(expected.bboxes, expected.scores, expected.labels, strict=True):
        same = found[(found[:, 5] == label.item()) & np.isclose(found[:, 4], score.item(), 1e-3)]
        assert np.abs(same[:, :4] - box.numpy()).max(1).min() < 0.1
    assert (model.tracker.birth_score == 0.4) == (name in ("rtmdet", "centernet"))  # focal losses


@pytest.fixture(scope="module")
def users_folder(tmp_path_factory, frame):
    folder, cfg = tmp_path_factory.mktemp("user"), stock_config("detr")
    (folder / "my_detector.py").write_text(
        f"model = {cfg.model.to_dict()}\ntest_dataloader = {cfg.test_dataloader.to_dict()}"
    )
    detector = random_detector(cfg.model)
    detector.bbox_head.fc_cls.bias.data[2] += 20  # everything is a car
    save_checkpoint(folder / "my_detector.pth", detector)
    write_video(folder / "video.mp4", [frame] * 2)
    return folder


def test_the_documented_command_with_classes_by_name(users_folder, monkeypatch, capsys):
    monkeypatch.chdir(users_folder)
    ((_, *command),) = example_commands("detectors", "my_detector.py")
    command += [*as_flags({"model.detector.test_cfg.max_per_img": 3}), "--classes"]
    assert main([*command, "person", "car"]) == 0
    rows = read_rows(users_folder / "outputs" / "video.txt")
    assert rows[rows[:, 0] == 1][:, [1, 9]].tolist() == [[1, 2], [2, 2], [3, 2]]

    assert main([*command, "person"]) == 0
    assert (users_folder / "outputs" / "video.txt").read_text() == ""
    assert main([*command, "cra"]) == 1
    assert "no class 'cra'; the detector has: person, bicycle, car" in capsys.readouterr().err


def test_a_detectors_config_may_set_the_trackers_scores(users_folder):
    cfg = load_config(users_folder / "my_detector.py", {"tracker_scores.birth_score": 0.95})
    model = build_model(detector=cfg, detector_checkpoint=users_folder / "my_detector.pth")
    assert model.tracker.birth_score == 0.95


def test_the_detector_of_a_stock_tracker(tmp_path, frame):
    cfg = load_config("hosts/mmdet_bytetrack", under("model.detector", TINY_DETECTORS["yolox"]))
    cfg.merge_from_dict({"model.detector.backbone.deepen_factor": 0.33})
    detector = random_detector(cfg.model.detector)
    checkpoint = save_checkpoint(tmp_path / "bytetrack.pth", detector, "detector.")
    model = build_model(detector=cfg, detector_checkpoint=checkpoint)
    images, factors, _ = model.test_pipeline(frame, model.device)
    assert images.shape == (1, 3, 800, 1248)  # 1229 wide, and padded
    assert (images[..., 1229:] == 114).all()
    np.testing.assert_allclose(factors, 3.2, atol=0.001)
    assert model.class_names[0] == "pedestrian"


def test_the_detector_of_one_of_our_configs():
    other = load_config(None, {"model.test_size": (96, 64), "model.class_names": ["walker"]})
    model = build_model(detector=other)
    assert (model.test_size, model.class_names) == ((96, 64), ("walker",))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (dict(detector=STOCK_DETECTORS["yolox"]), "pass --detector-checkpoint"),
        (dict(detector="mmdet::yolox/absent.py"), "no such config"),
        (dict(detector="_base_/schedule"), "not the config of a detector"),
        (dict(detector="detr", config="hipwa_mot17"), "its own detector's maps"),
        (dict(detector="detr", detections_given=True), "one or the other"),
        (dict(detector_checkpoint="shipped://motion"), "does not fit the config's detector"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        build_model(**arguments)


def test_a_checkpoint_with_other_objects_is_refused(tmp_path):
    torch.save(dict(state_dict={}, meta=dict(error=pickle.PickleError())), tmp_path / "odd.pth")
    with pytest.raises(InputError, match="objects other than weights"):
        build_model(detector=STOCK_DETECTORS["yolox"], detector_checkpoint=tmp_path / "odd.pth")


@pytest.mark.hosts
def test_detr_tracks_people_and_cars_in_a_real_clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "video.mp4", demo_frames(5))
    ((_, *command),) = example_commands("detectors", "--detector detr")
    assert main(command) == 0
    rows = read_rows(tmp_path / "outputs" / "video.txt")
    tracks, lengths = np.unique(rows[:, [1, 9]], axis=0, return_counts=True)
    assert len(tracks) == len(set(rows[:, 1]))  # one class each
    assert set(tracks[:, 1]) == {0, 2}
    assert (lengths[tracks[:, 1] == 0] == 5).sum() >= 6
    # The box that transformers' own DETR gives the nearest person.
    assert np.abs(rows[rows[:, 0] == 1, 2:6] - [119, 306, 43, 121]).max(1).min() < 2
