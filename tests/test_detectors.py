"""The configs in configs/detectors, shrunk."""

import copy

import numpy as np
import pytest
import torch
from mmdet.registry import MODELS
from plugin_cases import (
    TINY_ASSOCIATION,
    TINY_DETECTORS,
    as_flags,
    brief_training,
    example_commands,
    random_detector,
    read_rows,
    street_frames,
    under,
    write_squares,
)
from torch.nn import functional as F
from torch.nn.modules.batchnorm import _BatchNorm

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack import load_config
from hipwa_mmtrack.api import outputs
from hipwa_mmtrack.cli.main import main
from hipwa_mmtrack.evaluation import evaluate
from hipwa_mmtrack.models import inference
from hipwa_mmtrack.weights.files import read_weights


def tiny(name):
    return under("model.detector", TINY_DETECTORS[name] | {"weights": None}) | TINY_ASSOCIATION


def untrained_model(name, **options):
    cfg = load_config(f"detectors/{name}", tiny(name) | under("model", options))
    state = random_detector(cfg.model.detector).state_dict()
    model = MODELS.build(cfg.model).eval()
    model.detector.load_state_dict(state)
    model.mark_trained()
    return model


@pytest.mark.parametrize("name", TINY_DETECTORS)
def test_it_trains_and_tracks(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    squares = write_squares(tmp_path / "sequences")
    train, track = (
        [word.replace("yolox", name) for word in command[1:]]
        for command in example_commands("detectors", "hipwa train")
    )
    every_step = {"default_hooks.checkpoint.interval": 1}
    assert main([*train, *as_flags(tiny(name) | brief_training(squares.parent) | every_step)]) == 0
    first, second = (read_weights(f"run/iter_{step}.pth") for step in (1, 2))
    changed = {key for key in first if "weight" in key and not first[key].equal(second[key])}
    assert {key.split(".")[0] for key in changed} == {"detector", "encoder", "head"}
    assert all(value.isfinite().all() for value in second.values())

    assert main(["export", "run/iter_2.pth", "run/model.safetensors"]) == 0
    track[1], track[-1] = str(squares), "run/model.safetensors"
    eager = under("model.tracker", dict(min_score=0, birth_score=0, confirm_score=0))
    test_cfg = "model.detector.test_cfg" + (".rcnn" if name == "faster_rcnn" else "")
    eager |= under(test_cfg, dict(score_thr=0, max_per_img=4, min_bbox_size=-1))
    options = tiny(name) | eager | {"model.test_size": (96, 64)}
    assert main([*track, "--no-video", *as_flags(options)]) == 0
    rows = read_rows(tmp_path / "outputs" / "squares-FRCNN.txt")
    assert set(rows[:, 0]) == set(range(1, 7))
    assert rows[rows[:, 0] == 1, 1].min() == 1


@pytest.mark.hosts
def test_detr_starts_from_coco():
    model = MODELS.build(load_config("detectors/detr", TINY_ASSOCIATION).model)
    model.init_weights()
    loaded = model.detector.state_dict()
    for key, value in read_weights("hf://facebook/detr-resnet-50").items():
        assert loaded[key].equal(value), key


# How each detector wants a pixel, from its published config: channel order, mean and deviation.
IMAGENET_RGB = ([2, 1, 0], [123.675, 116.28, 103.53], [58.395, 57.12, 57.375])
PIXELS = {
    "yolox": ([0, 1, 2], [0, 0, 0], [1, 1, 1]),
    "rtmdet": ([0, 1, 2], [103.53, 116.28, 123.675], [57.375, 57.12, 58.395]),
    "faster_rcnn": IMAGENET_RGB,
    "detr": IMAGENET_RGB,
}


@pytest.mark.parametrize("name", TINY_DETECTORS)
def test_a_region_pools_the_pixels_that_it_covers(name):
    """Blue and green count columns and rows, and each real map is swapped for the mean pixels."""
    model = untrained_model(name, test_size=(500, 500))  # twice the frame, and in need of padding
    rows, columns = np.mgrid[:220, :250]
    image = np.dstack([columns, rows, np.full_like(rows, 7)]).astype(np.uint8)
    extract_feat, pooled = model.detector.extract_feat, []

    def mean_pixels(inputs):
        for level in extract_feat(inputs):
            stride = 2 ** round(np.log2(inputs.shape[-1] / level.shape[-1]))
            level[:, :3] = F.avg_pool2d(inputs, stride, ceil_mode=True)
            yield level

    model.detector.extract_feat = lambda inputs: list(mean_pixels(inputs))
    model.encoder.pool_body.register_forward_hook(lambda _, __, output: pooled.append(output))
    # One for each level of the pyramid.
    boxes = np.array(
        [[150, 30, 168, 52], [40, 120, 76, 164], [90, 60, 160, 150], [30, 20, 200, 195]]
    )
    model.track(image, np.column_stack([boxes, [0.9, 0.8, 0.7, 0.6], [0] * 4]), None)

    order, mean, deviation = PIXELS[name]
    cells = (pooled[0][:, :3].permute(0, 2, 3, 1).numpy() * deviation + mean)[..., order]
    centres = (np.arange(14) + 0.5) / 14
    for (left, top, right, bottom), cell in zip(boxes, cells, strict=True):
        x, y = np.meshgrid(left + centres * (right - left), top + centres * (bottom - top))
        np.testing.assert_allclose(cell, np.dstack([x - 0.5, y - 0.5, 0 * x + 7]), atol=0.6)


@pytest.mark.parametrize("name", TINY_DETECTORS)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.05)])
def test_preparing_for_inference_keeps_the_outputs(monkeypatch, name, dtype, tolerance):
    monkeypatch.setattr(inference, "fastest_dtype", lambda device: dtype)
    model = untrained_model(name, test_size=(96, 64))
    fast = inference.prepare_for_inference(copy.deepcopy(model))
    assert not any(isinstance(module, _BatchNorm) for module in fast.modules())

    def head_outputs(model):
        head, outputs = getattr(model.detector, "rpn_head", None) or model.detector.bbox_head, []
        head.register_forward_hook(lambda _, __, output: outputs.extend(output))
        with torch.no_grad():
            model.run_detector(street_frames(1)[0])[0].detections()
        return [torch.cat([level.flatten() for level in levels]) for levels in outputs]

    for exact, quick in zip(head_outputs(model), head_outputs(fast), strict=True):
        assert (quick - exact).norm() < tolerance * exact.norm()
        assert not quick.equal(quick.bfloat16().float())  # predicted in single precision


def test_two_classes_from_training_to_the_file_and_the_drawing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    squares, steps = write_squares(tmp_path / "sequences"), 50
    options = tiny("yolox") | {
        "model.detector.bbox_head.num_classes": 2,
        "model.detector.bbox_head.in_channels": 16,
        "model.detector.neck.out_channels": 16,
        "model.encoder.in_channels": 16,
        "model.class_names": "red,blue",
        "model.test_size": (96, 64),
        **under("model.tracker", dict(min_score=0.2, birth_score=0.2, confirm_score=0.2)),
    }
    training = brief_training(squares.parent, steps) | {
        "train_dataloader.dataset.sources.mot17.classes": [[1], [3]],
        **under("train_dataloader.dataset.view", dict(scale=(1, 1), flip=0)),
        "train_dataloader.dataset.pipeline": [],
        **{
            f"model.detector.{part}.norm_cfg.momentum": 0.5
            for part in ("backbone", "neck", "bbox_head")
        },
        "optim_wrapper.optimizer.lr": 0.01,
        "param_scheduler.0.end": 5,
    }
    assert main(["train", "detectors/yolox", "--work-dir", ".", *as_flags(options | training)]) == 0

    drawn, draw_tracks = set(), outputs.draw_tracks

    def noting_names(image, tracks, names):
        drawn.update(names[label] for label in tracks.labels)
        return draw_tracks(image, tracks, names)

    monkeypatch.setattr(outputs, "draw_tracks", noting_names)
    model = ["--config", "detectors/yolox", "--checkpoint", f"iter_{steps}.pth"]
    assert main(["track", str(squares), *model, *as_flags(options)]) == 0
    rows = read_rows(tmp_path / "outputs" / "squares-FRCNN.txt")
    np.testing.assert_array_equal(rows[:, 9], rows[:, 2] + rows[:, 4] / 2 > 48)  # blue is right
    assert len(np.unique(rows[:, [1, 9]], axis=0)) == len(set(rows[:, 1]))
    assert drawn == {"red", "blue"}
    assert evaluate(squares.parent, "outputs").combined("pedestrian").summary()["DetA"] > 20
