"""Training a config."""

from pathlib import Path

import torch
from mmengine.config import Config
from mmengine.runner import find_latest_checkpoint

from hipwa_mmtrack.engine.runner import TrackingRunner
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.weights.files import read_checkpoint


def train(cfg: Config, resume: str | None = None, amp: bool = False) -> TrackingRunner:
    """Train, and return the finished runner.

    Args:
        resume: A checkpoint, or "auto" for the last one in `cfg.work_dir` if there is one.
        amp: Use mixed precision: float16 on a GPU, bfloat16 on the CPU.
    """
    if cfg.get("train_cfg") is None:
        raise InputError(f"{cfg.filename} only assembles trained parts: it has no `train_cfg`")
    if amp:
        cfg.optim_wrapper.type = (
            "AmpOptimWrapper" if torch.cuda.is_available() else "CpuAmpOptimWrapper"
        )
    if resume == "auto":
        resume = find_latest_checkpoint(cfg.work_dir)
    if resume:
        if "iter" not in read_checkpoint(resume)[0]:
            raise InputError(f"{resume} holds only weights: start from it with `load_from`")
        cfg.resume, cfg.load_from = True, resume
    start = cfg.get("load_from")
    is_file = start is not None and "://" not in start
    if is_file and not resume and not Path(start).expanduser().is_file():
        raise InputError(
            f"{start}, which the config starts from, is missing. Make it with tools/train.py "
            f"configs/{Path(start).parent.name}.py, or do without it: --cfg-options load_from=None"
            if Path(start).parent.parent.name == "work_dirs"
            else f"{start}, the config's `load_from`, is missing"
        )
    runner = TrackingRunner.launch(cfg)
    if is_file:
        # Before `init_weights`, so that a misfit is told at once and no backbone is downloaded.
        runner.bare_model.load_checkpoint(start)
    runner.train()
    return runner
