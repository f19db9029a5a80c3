"""Testing a config."""

from mmengine.config import Config

from hipwa_mmtrack.api.building import drop_unused_detector
from hipwa_mmtrack.engine.runner import TrackingRunner
from hipwa_mmtrack.errors import InputError


def test(cfg: Config, checkpoint: str | None = None) -> dict[str, float]:
    """Track the config's test set, and return its scores."""
    if cfg.get("test_cfg") is None:
        raise InputError(f"{cfg.filename} has no test set: it has no `test_cfg`")
    # `load_from` is where training starts, and hooks such as weight averaging belong to it too.
    cfg.load_from, cfg.resume, cfg.custom_hooks = None, False, None
    if cfg.test_dataloader.dataset.get("detections") is not None:
        drop_unused_detector(cfg.model)
    runner = TrackingRunner.launch(cfg)
    if checkpoint is not None:
        runner.bare_model.load_checkpoint(checkpoint)
    return runner.test()
