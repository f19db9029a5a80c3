"""Every P3AFormer config takes a training step and tracks."""

import numpy as np
import pytest
import torch
from mmdet.registry import DATASETS, MODELS
from mmengine.dataset import pseudo_collate
from mmengine.optim import build_optim_wrapper
from mmengine.registry import DefaultScope
from tiny_runs import draw_frame, tiny_config, write_mot_sequence

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack import InputError
from hipwa_mmtrack.compat.config_packages import PACKAGED_CONFIGS
from hipwa_mmtrack.models.inference import prepare_for_inference

VARIANTS = [
    f"p3aformer/{path.parent.name}/{path.stem}"
    for path in sorted(PACKAGED_CONFIGS.glob("p3aformer/*/*.py"))
]


@pytest.fixture(scope="module")
def data_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("mot")
    write_mot_sequence(root / "clip", 8)
    return root


def build(name, data_root):
    """A tiny model that reports whatever it finds, a batch for it, and its optimizer."""
    torch.manual_seed(0)
    cfg = tiny_config(name, data_root)
    cfg.model.tracker.update(min_score=0, birth_score=0)
    with DefaultScope.overwrite_default_scope("mmdet"):
        model, dataset = MODELS.build(cfg.model), DATASETS.build(cfg.train_dataloader.dataset)
        model.init_weights()
        optimizer = build_optim_wrapper(model, cfg.optim_wrapper)
    return model, pseudo_collate([dataset[0], dataset[1]]), optimizer


def test_there_are_six_ablations_and_three_steps_from_faster_rcnn():
    assert [name.split("/")[1] for name in VARIANTS] == ["ablations"] * 6 + ["faster_rcnn"] * 4


@pytest.mark.parametrize("name", [*VARIANTS, "p3aformer_mot20"])
def test_trains_and_tracks_with_the_techniques_in_its_name(name, data_root, monkeypatch):
    techniques = name.rpartition("/")[2].split("_") if name in VARIANTS else ["pro", "pre", "ass"]
    model, batch, optimizer = build(name, data_root)
    before = model.detector.backbone.conv1.weight.clone()
    assert model.train_step(batch, optimizer)["loss"].isfinite()
    assert not model.detector.backbone.conv1.weight.equal(before)
    # A weight with no gradient would stall distributed training.
    assert len(optimizer.optimizer.state) == sum(p.requires_grad for p in model.parameters())

    prepare_for_inference(model)
    update, heat_maps = model.tracker.update, []
    monkeypatch.setattr(model.tracker, "update", lambda *a: heat_maps.append(a[1]) or update(*a))
    first, again = (model.track(draw_frame(0), None, None).tracks for _ in range(2))
    assert len(first) > 0 and set(again.ids) == set(first.ids)
    assert (heat_maps[0] is not None) == ("pre" in techniques)
    assert model.tracker.compare == ("heat_maps" if "ass" in techniques else "boxes")

    after_another = model.track(draw_frame(5), None, None).detections
    model.tracker.reset()
    alone = model.track(draw_frame(5), None, None).detections
    assert np.array_equal(after_another, alone) == ("pro" not in techniques)


def test_a_frame_of_another_size_is_not_fused_with_the_last(data_root):
    model, _, _ = build("p3aformer_mot17", data_root)
    model.eval().mark_trained()
    alone = model.track(draw_frame(1)[:50], None, None).detections
    model.track(draw_frame(0), None, None)
    assert np.array_equal(model.track(draw_frame(1)[:50], None, None).detections, alone)


def test_refuses_random_weights_and_single_frames(data_root):
    model, batch, _ = build("p3aformer_mot17", data_root)
    with pytest.raises(InputError, match="no trained weights"):
        model.track(draw_frame(0), None, None)
    with pytest.raises(InputError, match="clip_length"):
        model.loss([clip[:1] for clip in batch["inputs"]], batch["data_samples"])
