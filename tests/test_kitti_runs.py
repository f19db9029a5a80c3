"""HiPWA and P3AFormer train and test on a KITTI folder, through the commands."""

import json

import pytest
from tiny_runs import moving_boxes, tiny_config, write_frames

from hipwa_mmtrack.cli.main import main
from hipwa_mmtrack.datasets.videos import LabelledVideos
from hipwa_mmtrack.io.kitti import KITTI_CLASSES, read_kitti

FRAMES = 8  # the second half is frames 5, 6 and 7


@pytest.fixture
def kitti(tmp_path):
    root = tmp_path / "training"
    write_frames(root / "image_02" / "0000", FRAMES)
    rows = [
        f"{frame} {identity} {name} 0 0 0 {' '.join(map(str, box))} 1 1 1 0 0 9 0\n"
        for frame in range(FRAMES)
        for identity, name, box in zip(
            (0, 1, -1),
            ("Car", "Pedestrian", "DontCare"),
            (*moving_boxes(frame), (0, 60, 30, 96)),
            strict=True,
        )
    ]
    (root / "label_02").mkdir()
    (root / "label_02" / "0000.txt").write_text("".join(rows))
    return root


def test_training_sees_both_classes_of_the_first_half_and_no_dont_care(kitti):
    source = tiny_config("hipwa_kitti", kitti).train_dataloader.dataset.sources.kitti
    source.pop("type")
    (video,) = LabelledVideos(**source).videos
    assert video.frames == range(5)
    assert video.truth.at(0).classes.tolist() == [KITTI_CLASSES["Car"], KITTI_CLASSES["Pedestrian"]]


@pytest.mark.parametrize("name", ["hipwa_kitti", "p3aformer_kitti"])
def test_trains_then_writes_and_scores_kitti_results(name, kitti, tmp_path):
    cfg = tiny_config(name, kitti)
    cfg.work_dir, cfg.randomness = str(tmp_path / "run"), dict(seed=0)
    cfg.train_cfg.max_iters = 2
    cfg.param_scheduler = cfg.val_cfg = cfg.val_dataloader = cfg.val_evaluator = None
    # After two steps every score is low, and any detection has to do.
    cfg.model.detector.test_cfg = dict(cfg.model.detector.get("test_cfg", {}), score_thr=0)
    cfg.model.tracker.update(min_score=0, birth_score=0)
    cfg.dump(config := str(tmp_path / "tiny.py"))

    assert main(["train", config]) == 0
    weights = str(tmp_path / "run" / "iter_2.pth")
    assert main(["test", config, weights, "--eval", "track", "bbox"]) == 0

    results = read_kitti(tmp_path / "run" / "results" / "0000.txt")
    assert set(results.frames) == {5, 6, 7}
    assert set(results.classes) <= {KITTI_CLASSES["Car"], KITTI_CLASSES["Pedestrian"]}
    assert {"car/HOTA", "pedestrian/HOTA", "bbox/mAP"} <= logged_scores(tmp_path / "run").keys()


def test_true_boxes_as_detections_score_perfectly(kitti, tmp_path):
    rows = (
        f"{frame + 1},-1,{left},{top},{right - left},{bottom - top},0.9,{label},-1\n"
        for frame in range(FRAMES)
        for label, (left, top, right, bottom) in enumerate(moving_boxes(frame))
    )
    (tmp_path / "0000.txt").write_text("".join(rows))
    options = ["--cfg-options", f"test_dataloader.dataset.data_root={kitti}"]
    folders = ["--detections", str(tmp_path), "--work-dir", str(tmp_path / "run")]
    assert main(["test", "p3aformer_kitti", *folders, *options]) == 0
    scores = logged_scores(tmp_path / "run")
    assert scores["car/HOTA"] == scores["pedestrian/HOTA"] == pytest.approx(100)


def logged_scores(work_dir):
    return json.loads(max(work_dir.glob("*/2*.json")).read_text().splitlines()[-1])
