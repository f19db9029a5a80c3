"""A training step of the paper's model, against its detector's own step on the same frames."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from comparison import Comparison, format_time
from mmdet.registry import MODELS
from mmengine.config import Config
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope

from hipwa_mmtrack import load_config
from hipwa_mmtrack.engine.runner import TrackingRunner


def on_gpu(data: Path, length: int) -> Iterator[Comparison]:
    # The target is at most 1.25 times the baseline's time.
    row = Comparison("a training step, ResNet-50, GPU", "the detector's own step", 1 / 1.25)
    if torch.cuda.is_available():
        options = {
            "model.detector.backbone.init_cfg": None,  # timing needs no download
            "train_dataloader.dataset.sources.crowdhuman": None,
            "train_dataloader.dataset.sources.mot17.data_root": str(data / "MOT17/train"),
        }
        ours, theirs, waiting = time_steps(load_config("hipwa_mot17", options), "cuda", length)
        row.seconds = ours + waiting, theirs
        row.note = f"from random weights; ours includes {format_time(waiting)} of waiting for data"
    else:
        row.note = "not measured: no GPU"
    yield row


def time_steps(cfg: Config, device: str, steps: int) -> tuple[float, float, float]:
    """The mean seconds of our step, of the detector's, and of our wait for a batch."""
    init_default_scope("mmdet")
    warm_up = max(steps // 4, 1)

    def train(model_cfg: dict[str, Any]) -> np.ndarray:
        model = MODELS.build(model_cfg).to(device).to(memory_format=torch.channels_last)
        model.init_weights()
        optimizer = build_optim_wrapper(model.train(), cfg.optim_wrapper)
        batches = iter(TrackingRunner.build_dataloader(cfg.train_dataloader, seed=0))
        times = []
        for _ in range(warm_up + steps):
            asked = time.perf_counter()
            batch = next(batches)
            started = time.perf_counter()
            model.train_step(batch, optimizer)
            torch.get_device_module(device).synchronize()
            times.append((time.perf_counter() - started, started - asked))
        return np.mean(times[warm_up:], axis=0)

    ours, waiting = train(cfg.model)
    theirs, _ = train(dict(cfg.model, encoder=None, head=None))
    return ours, theirs, waiting
