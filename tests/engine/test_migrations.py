"""Checkpoints of format 1, whose estimator had fewer inputs."""

import pytest
import torch
from mmdet.registry import MODELS
from mmengine.runner import load_checkpoint
from scoring_cases import walker, write_sequence
from torch.nn import functional as F

from hipwa_mmtrack import InputError, load_config
from hipwa_mmtrack.engine.training import train
from hipwa_mmtrack.weights.files import read_weights

FORMAT_1_INPUTS = 76


def stored(path, name, inputs):
    """Write a part with this many inputs, and return its first layer's weights."""
    state, key = read_weights(f"shipped://{name}"), f"{name}.embed.0.weight"
    state[key] = torch.randn(len(state[key]), inputs)
    torch.save(dict(state_dict=state, meta=dict(hipwa_format="1")), path)
    return state[key]


def build(**options):
    return MODELS.build(load_config("hipwa_default", {"model.detector": None} | options).model)


def test_every_loader_gives_a_network_that_answers_as_it_did(tmp_path):
    path, name, inputs = str(tmp_path / "old.pth"), "estimator", FORMAT_1_INPUTS
    weights = stored(path, name, inputs)
    by_config, by_us, by_host = build(**{f"model.{name}.weights": path}), build(), build()
    by_us.load_checkpoint(path)
    load_checkpoint(by_host, path)
    for model in (by_config, by_us, by_host):
        layer = model.parts[name].embed[0]
        features = torch.randn(5, layer.in_features)
        expected = F.linear(features[:, :inputs], weights, layer.bias)
        torch.testing.assert_close(layer(features), expected, atol=1e-4, rtol=0)


def test_any_other_shape_is_still_refused(tmp_path):
    stored(tmp_path / "odd.pth", "estimator", 75)
    with pytest.raises(InputError, match=r"embed.0.weight is \(96, 75\)"):
        build().load_checkpoint(tmp_path / "odd.pth")


def test_a_run_resumes_with_its_optimizers_moments(tmp_path):
    root = str(write_sequence(tmp_path / "a", walker(range(1, 31), 1), length=30))

    def run(steps, resume=None):
        cfg = load_config("shipped/estimator", {"train_cfg.max_iters": steps})
        cfg.train_dataloader.dataset.sources = dict(a=dict(type="BoxVideos", data_root=root))
        cfg.train_dataloader.dataset.fresh = 1
        cfg.merge_from_dict(dict(work_dir=str(tmp_path), param_scheduler=None))
        cfg.optim_wrapper.optimizer.betas = (0.999, 0.999999)  # so that a step hardly moves them
        return train(cfg, resume)

    run(2)
    checkpoint = torch.load(tmp_path / "iter_2.pth")
    state, (moments, *_) = checkpoint["state_dict"], checkpoint["optimizer"]["state"].values()
    state["estimator.embed.0.weight"] = state["estimator.embed.0.weight"][:, :76]
    moments |= dict(exp_avg=torch.full((96, 76), 5.0), exp_avg_sq=torch.ones(96, 76))
    torch.save(checkpoint, tmp_path / "old.pth")

    resumed = run(3, str(tmp_path / "old.pth"))
    means = resumed.optim_wrapper.optimizer.state[resumed.model.estimator.embed[0].weight][
        "exp_avg"
    ]
    expected = F.pad(moments["exp_avg"], (0, means.shape[1] - 76))
    torch.testing.assert_close(means, expected, atol=0.01, rtol=0)
