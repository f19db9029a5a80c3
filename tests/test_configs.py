import socket

import numpy as np
import pytest
import torch
from mmdet.registry import MODELS
from mmengine.structures import InstanceData
from scoring_cases import walker, write_rows, write_sequence
from torch.utils.flop_counter import FlopCounterMode
from toy_scenes import TINY_NETWORKS, write_scene

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack import InputError, load_config
from hipwa_mmtrack.compat.config_packages import PACKAGED_CONFIGS
from hipwa_mmtrack.engine.training import train
from hipwa_mmtrack.models.hipwa.estimator import BoxEstimator

VARIANTS = sorted(
    path.relative_to(PACKAGED_CONFIGS).as_posix()
    for pattern in ("hipwa_plus_*.py", "hipwa_dance*.py", "hipwa_mot*.py", "ablations/*.py")
    for path in PACKAGED_CONFIGS.glob(pattern)
)


def test_the_mot17_config_is_the_papers_and_builds_with_no_download(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    cfg = load_config("hipwa_mot17")
    model, data = MODELS.build(cfg.model), cfg.train_dataloader.dataset
    assert (model.detector.backbone.depth, type(model.detector.neck).__name__) == (50, "BiFPNNeck")
    assert (model.head.embed_dims, model.head.banded, model.head.mean_of_odds) == (
        1024,
        False,
        False,
    )
    assert (model.tracker.window, model.tracker.match_threshold, model.motion) == (24, 0.3, None)
    assert (data.clip_length, data.size, max(model.test_size)) == (8, (1280, 1280), 1560)
    assert (cfg.optim_wrapper.optimizer.lr, cfg.train_cfg.max_iters) == (5e-5, 20_000)
    assert (data.sources.mot17.half, cfg.test_dataloader.dataset.half) == ("train", "val")
    assert list(data.sources) == ["mot17", "crowdhuman"]
    pretraining = load_config("crowdhuman_pretrain")
    assert pretraining.model.detector == load_config("hipwa_mot17").model.detector
    assert cfg.load_from.endswith(f"crowdhuman_pretrain/iter_{pretraining.train_cfg.max_iters}.pth")


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_gives_every_parameter_a_gradient(name):
    """Distributed training stops at a parameter that has none."""
    model = MODELS.build(load_config(name, TINY_NETWORKS).model)
    clip = InstanceData(
        bboxes=torch.tensor([[4.0, 4, 30, 60], [20, 8, 50, 60]]).repeat(3, 1),
        labels=torch.zeros(6, dtype=torch.long),
        ids=torch.tensor([0, 1]).repeat(3),
        frames=torch.arange(3).repeat_interleave(2),
    )
    images = torch.randint(255, (3, 3, 64, 64), dtype=torch.uint8)
    losses = model([images], [clip], mode="loss")
    assert set(losses) == {"loss_cls", "loss_bbox", "loss_association", "loss_feature"}
    sum(losses.values()).backward()
    assert [n for n, p in model.named_parameters() if p.requires_grad and p.grad is None] == []


def test_a_users_config_inherits_from_a_packaged_one(tmp_path):
    mine = tmp_path / "mine.py"
    mine.write_text(
        '_base_ = "hipwa_mmtrack::hipwa_mot17.py"\nmodel = dict(tracker=dict(window=9))'
    )
    tracker = load_config(mine).model.tracker
    assert (tracker.window, tracker.match_threshold) == (9, 0.3)
    with pytest.raises(InputError, match="no such config"):
        load_config(tmp_path / "other.py")


def test_the_shipped_trunk_costs_under_a_tenth_of_the_shipped_detector():
    model = MODELS.build(load_config().model).to("meta").eval()
    costs = []
    for network, (width, height) in (
        (model.trunk, model.trunk.test_size),
        (model.detector, model.test_size),
    ):
        with FlopCounterMode(display=False) as counter:
            network(torch.empty(1, 3, height, width, device="meta"))
        costs.append(counter.get_total_flops())
    assert 0 < costs[0] < costs[1] / 10


def test_the_motion_term_learns_from_boxes_alone(tmp_path):
    rows = [row for person in range(4) for row in walker(range(1, 41), person, left=15 * person)]
    folder = write_sequence(tmp_path / "data" / "a", rows, length=40)
    write_rows(folder / "det" / "det.txt", rows)
    cfg = load_config("shipped/motion", {"train_cfg.max_iters": 60, "model.batch_frames": 16})
    root = str(tmp_path / "data")
    cfg.train_dataloader.dataset.sources = dict(a=dict(type="BoxVideos", data_root=root))
    cfg.merge_from_dict(dict(work_dir=str(tmp_path), param_scheduler=None))
    losses = train(cfg).message_hub.get_scalar("train/loss_detection").data[0]
    assert losses[-10:].mean() < 0.5 * losses[0]


def test_fine_tuning_moves_the_association_and_its_checkpoint_fits_the_default(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("SEQUENCES", str(write_scene(tmp_path / "a")))
    options = {"train_cfg.max_iters": 2, "train_dataloader.dataset.episodes.fresh": 1}
    train(load_config("hipwa_finetune", dict(options, work_dir=str(tmp_path))))
    shipped, tuned = (MODELS.build(load_config().model) for _ in range(2))
    tuned.load_checkpoint(tmp_path / "iter_2.pth")
    moved = {
        key.partition(".")[0]
        for key, value in tuned.state_dict().items()
        if not torch.equal(value, shipped.state_dict()[key])
    }
    assert moved == {"trunk", "encoder", "head", "motion"}


@pytest.mark.parametrize("weights", [None, "shipped://motion"])
def test_only_an_untrained_motion_term_is_guided(weights, monkeypatch):
    options = {"model.guided_episodes": 2, "model.motion.weights": weights}
    learner, guidance = MODELS.build(load_config("shipped/motion", options).model), []
    monkeypatch.setattr(learner.rollout, "run", lambda _, guided: guidance.append(guided) or [])
    for episode in (None, None, "first", None, "second", "third"):
        learner(episodes=[episode])
    assert guidance == [weights is None, weights is None, False]


def test_the_colour_term_learns_what_motion_cannot_tell(tmp_path):
    root = str(write_scene(tmp_path / "a", length=30))
    cfg = load_config("shipped/colour", {"train_cfg.max_iters": 80, "model.batch_frames": 16})
    dataset = cfg.train_dataloader.dataset
    dataset.sources = dict(a=dict(type="BoxVideos", data_root=root, strides=(1,)))
    dataset.wardrobes = dict(a=dict(type="Wardrobes", data_root=root))
    dataset.fresh = 0.3
    cfg.merge_from_dict(dict(work_dir=str(tmp_path), param_scheduler=None))
    runner = train(cfg)
    losses = runner.message_hub.get_scalar("train/loss_detection").data[0]
    assert losses[-10:].mean() < 0.5 * losses[:10].max()
    shipped = MODELS.build(load_config().model).motion.state_dict()
    torch.testing.assert_close(runner.model.motion.state_dict(), shipped, atol=0, rtol=0)


def test_the_estimator_learns_to_steady_noisy_boxes(tmp_path):
    rows = [row for person in range(3) for row in walker(range(1, 61), person, left=60 * person)]
    root = str(write_sequence(tmp_path / "a", rows, length=60))
    cfg = load_config("shipped/estimator", {"train_cfg.max_iters": 100})
    source = dict(type="BoxVideos", data_root=root, strides=(1,), noise=(0.05, 0.05))
    cfg.train_dataloader.dataset.sources = dict(a=source)
    cfg.merge_from_dict(dict(work_dir=str(tmp_path), param_scheduler=None))
    learner = train(cfg).model
    columns = zip(*learner.replay, strict=True)
    lessons = [torch.from_numpy(np.concatenate(each)).float() for each in columns]
    trained, untrained = (each.loss(*lessons) for each in (learner.estimator, BoxEstimator()))
    assert trained["loss_box"] < 0.9 * untrained["loss_box"]
    assert trained["loss_overlap"] < 0.7 * untrained["loss_overlap"]


def test_a_checkpoint_with_no_colour_term_leaves_the_shipped_one(tmp_path):
    model = MODELS.build(load_config().model)
    shipped = model.colour.output.weight.clone()
    held = {k: v + 1 for k, v in model.state_dict().items() if k.startswith(("motion", "head"))}
    torch.save(dict(state_dict=held, meta=dict(hipwa_format=1)), tmp_path / "tuned.pth")
    model.load_checkpoint(tmp_path / "tuned.pth")
    assert torch.equal(model.motion.output.weight, held["motion.output.weight"])
    assert torch.equal(model.colour.output.weight, shipped)
