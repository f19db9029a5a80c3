"""Training and testing in this process. test_ranks.py runs the tools themselves."""

import json
import pickle
from pathlib import Path
from zipfile import ZipFile

import av
import numpy as np
import pytest
import torch
from toy_scenes import tiny_config, write_scene

from hipwa_mmtrack import InputError, load_config
from hipwa_mmtrack.api.building import build_model
from hipwa_mmtrack.cli.main import main
from hipwa_mmtrack.engine import testing
from hipwa_mmtrack.engine.training import train
from hipwa_mmtrack.models.hipwa.model import HiPWA
from hipwa_mmtrack.weights.files import read_weights


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    write_scene(root / "MOT17-01-FRCNN", length=24, empty_frames=(3, 4, 5, 20))
    return root


@pytest.fixture(scope="module")
def trained(scenes, tmp_path_factory):
    """The paper's config, shrunk, after learning on the first half."""
    work_dir = tmp_path_factory.mktemp("trained")
    options = {"train_cfg.max_iters": 150, "val_cfg": None, "val_dataloader": None}
    train(tiny_config(scenes, work_dir, **options, val_evaluator=None))
    return str(work_dir / "iter_150.pth")


def test_a_small_model_learns_to_detect_and_to_keep_identities(scenes, trained, tmp_path):
    cfg = tiny_config(scenes, tmp_path, **{"test_evaluator.metrics": ["track", "bbox"]})
    cfg.model.tracker.update(min_score=0.35, birth_score=0.35, confirm_score=0.35)
    scores = testing.test(cfg, trained)
    assert scores["bbox/mAP_50"] > 90
    assert scores["track/IDF1"] > 85  # by chance, it is about 50
    (log,) = Path(trained).parent.glob("*/vis_data/scalars.json")
    losses = [json.loads(line)["loss_association"] for line in log.read_text().splitlines()]
    assert losses[-1] < losses[0] / 2


def test_given_detections_are_tracked_without_a_switch_and_drawn(scenes, trained, tmp_path):
    cfg = tiny_config(scenes, tmp_path)
    cfg.dump(tmp_path / "tiny.py")
    arguments = [
        "--checkpoint",
        trained,
        "--detections",
        "det/det.txt",
        "--show-dir",
        str(tmp_path),
    ]
    assert main(["test", str(tmp_path / "tiny.py"), *arguments, "--eval", "track", "bbox"]) == 0
    (log,) = tmp_path.glob("*/*.log")
    assert "track/HOTA: 100.0000" in log.read_text()
    assert "bbox/mAP: 100.0000" in log.read_text()
    with av.open(tmp_path / "MOT17-01-FRCNN.mp4") as video:
        assert len(list(video.decode())) == 11  # frames 14 to 24


def test_a_submission_holds_each_video_under_all_three_names(scenes, trained, tmp_path):
    cfg = tiny_config(scenes, tmp_path, **{"test_evaluator.format_only": True})
    cfg.test_dataloader.dataset.update(half=None, detections="det/det.txt")
    assert testing.test(cfg, trained) == {}
    with ZipFile(tmp_path / "submission.zip") as archive:
        assert sorted(archive.namelist()) == [f"MOT17-01-{d}.txt" for d in ("DPM", "FRCNN", "SDP")]
        assert len(archive.read("MOT17-01-SDP.txt").splitlines()) == 3 * 20


def test_export_keeps_the_weights_and_a_checkpoint_replaces_only_its_parts(
    scenes, trained, tmp_path
):
    exported = tmp_path / "head.safetensors"
    assert main(["export", trained, str(exported), "--parts", "head"]) == 0
    model = build_model(tiny_config(scenes, tmp_path), exported)
    assert torch.equal(model.head.even_cosine, read_weights(trained)["head.even_cosine"])
    with pytest.raises(InputError, match="no trained weights for the model's encoder"):
        model.track(None, torch.zeros(0, 6).numpy(), None)


def test_untrained_weights_never_run(scenes, tmp_path):
    with pytest.raises(InputError, match="no trained weights"):
        testing.test(tiny_config(scenes, tmp_path))


def test_a_checkpoint_that_does_not_fit_names_the_tensor(scenes, trained, tmp_path):
    cfg = tiny_config(scenes, tmp_path, **{"model.encoder.parts": None})
    with pytest.raises(InputError, match=r"does not fit.*encoder.*\(32, 160\).*\(32, 32\)"):
        build_model(cfg, trained)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_code_in_a_checkpoint_is_run(scenes, trained, tmp_path):
    torch.save(dict(state_dict=Touch(tmp_path / "ran")), tmp_path / "object.pth")
    with pytest.raises(InputError, match="objects other than weights"):
        read_weights(tmp_path / "object.pth")
    with pytest.raises(pickle.UnpicklingError):
        torch.load(tmp_path / "object.pth")

    checkpoint = torch.load(trained)
    checkpoint["meta"]["config"] = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    torch.save(checkpoint, tmp_path / "config.pth")
    cfg = tiny_config(scenes, tmp_path, **{"train_cfg.max_iters": 151})
    assert train(cfg, resume=str(tmp_path / "config.pth")).iter == 151
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content", [b"", b"hello world", b"not a checkpoint", b"PK\x03\x04 cut short"]
)
@pytest.mark.parametrize("name", ["a.pth", "a.safetensors"])
def test_a_damaged_checkpoint_gets_one_line(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_weights(tmp_path / name)


def test_a_checkpoint_carries_its_format_and_a_later_one_is_refused(trained, tmp_path):
    checkpoint = torch.load(trained)
    assert checkpoint["meta"]["hipwa_format"] == "2"
    checkpoint["meta"]["hipwa_format"] = "3"
    torch.save(checkpoint, tmp_path / "later.pth")
    with pytest.raises(InputError, match="format 3: upgrade"):
        read_weights(tmp_path / "later.pth")


def test_a_run_that_dies_while_saving_resumes_from_the_last_whole_checkpoint(
    scenes, tmp_path, monkeypatch
):
    def config(folder):
        options = {"train_cfg.max_iters": 4, "default_hooks.checkpoint.interval": 2}
        # With no random choice in the model, the resumed run must repeat the whole one.
        options |= {"model.training_boxes": dict(jitter=0, drop=0), "model.head.dropout": 0}
        return tiny_config(scenes, tmp_path / folder, **options)

    def write_half(checkpoint, path, **_):
        torch.save(checkpoint, path)
        if "iter_4" in path:
            Path(path).write_bytes(Path(path).read_bytes()[:100])
            raise KeyboardInterrupt

    whole = train(config("whole")).model.state_dict()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("mmengine.runner.runner.save_checkpoint", write_half)
        train(config("killed"))
    assert [path.name for path in (tmp_path / "killed").glob("*.pth")] == ["iter_2.pth"]
    torch.testing.assert_close(train(config("killed"), resume="auto").model.state_dict(), whole)


def test_a_second_run_in_a_folder_keeps_the_first_ones_checkpoint(scenes, tmp_path):
    cfg = tiny_config(scenes, tmp_path, **{"train_cfg.max_iters": 1})
    train(cfg.copy())
    first = (tmp_path / "iter_1.pth").read_bytes()
    cfg.load_from = str(tmp_path / "iter_1.pth")
    second = train(cfg)
    assert [path.read_bytes() for path in tmp_path.glob("before_*/*.pth")] == [first]
    torch.testing.assert_close(read_weights(tmp_path / "iter_1.pth"), second.model.state_dict())


def test_a_non_finite_loss_never_reaches_the_weights(scenes, trained, tmp_path, monkeypatch):
    def poisoned(model, inputs, data_samples):
        maps = model.detector.extract_feat(torch.cat(inputs) * torch.nan)
        return dict(loss=maps[0].sum())

    monkeypatch.setattr(HiPWA, "loss", poisoned)
    runner = train(tiny_config(scenes, tmp_path, load_from=trained, **{"train_cfg.max_iters": 3}))
    for key, value in read_weights(trained).items():
        assert "num_batches" in key or torch.equal(runner.model.state_dict()[key], value), key
    with pytest.raises(InputError, match="not finite 20 times"):
        train(tiny_config(scenes, tmp_path, **{"train_cfg.max_iters": 30}))


@pytest.mark.parametrize("pixel_backgrounds", [0, 2])
def test_a_frozen_detector_stays_as_it_is_under_mixed_precision(
    scenes, trained, tmp_path, pixel_backgrounds
):
    options = {
        "model.detector": dict(weights=trained, frozen=True),
        "model.appearance_losses": dict(pixel_backgrounds=pixel_backgrounds),
        "model.training_boxes": dict(jitter=0.3, min_score=1),  # so that boxes overlap
        "train_cfg.max_iters": 4,
    }
    runner = train(tiny_config(scenes, tmp_path, **options), amp=True)
    assert "train/loss_cls" not in runner.message_hub.log_scalars
    assert runner.message_hub.get_scalar("train/loss_feature").max() > 0
    for key, value in read_weights(trained).items():
        assert not key.startswith("detector") or torch.equal(runner.model.state_dict()[key], value)


def test_the_missing_pretrained_file_says_how_to_make_it_or_do_without(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"crowdhuman_pretrain.*load_from=None"):
        train(load_config("hipwa_mot17"))


def test_a_run_that_is_resumed_for_longer_follows_the_longer_schedule(scenes, tmp_path):
    def run(steps, resume=None):
        cfg = tiny_config(scenes, tmp_path, **{"train_cfg.max_iters": steps})
        cfg.param_scheduler = [dict(type="CosineAnnealingLR", by_epoch=False)]
        cfg.randomness.seed = None
        return train(cfg, resume)

    first, resumed = run(2), run(4, "auto")
    rates = resumed.message_hub.get_scalar("train/lr").data[0]
    assert rates[2:] == pytest.approx(2e-3 * (1 + np.cos(np.pi * np.array([2, 3]) / 4)) / 2)
    assert resumed.train_dataloader.sampler.seed == first.seed


def test_testing_refuses_one_detection_file_for_all_and_never_overwrites_one(tmp_path):
    for name in "ab":
        write_scene(tmp_path / "data" / name, length=4)
    cfg = tiny_config(tmp_path / "data", tmp_path)
    cfg.test_dataloader.dataset.detections = str(tmp_path / "data/a/det/det.txt")
    with pytest.raises(InputError, match="one file for several"):
        testing.test(cfg)
    (tmp_path / "results").mkdir()
    for name in "ab":
        (tmp_path / "results" / f"{name}.txt").write_text("1,-1,0,0,5,5,1")
    cfg.test_dataloader.dataset.detections = str(tmp_path / "results")
    with pytest.raises(InputError, match="is an input"):
        testing.test(cfg)
