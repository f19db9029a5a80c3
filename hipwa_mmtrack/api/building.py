"""From a config to a model that is ready to track."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from mmdet.registry import MODELS
from mmengine.config import Config
from mmengine.registry import DefaultScope

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack.config import load_config
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.models.inference import prepare_for_inference
from hipwa_mmtrack.models.tracking_model import TrackingModel

ConfigSource = str | Path | Config | None


def build_model(
    config: ConfigSource = None,
    checkpoint: str | Path | None = None,
    device: str | torch.device | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    detections_given: bool = False,
) -> TrackingModel:
    """Build a model for prediction.

    Args:
        config: A path, a packaged name or a loaded config. None is the shipped model.
        checkpoint: Replaces the parts that it holds.
        device: By default, a GPU where there is one.
        cfg_options: Overrides by dotted key.
        detections_given: Leaves the detector out, unless appearance is pooled from its maps.
    """
    device = choose_device(device)
    model_cfg = load_config(config, cfg_options).model
    if detections_given:
        drop_unused_detector(model_cfg)
    with DefaultScope.overwrite_default_scope("mmdet"):
        try:
            model = MODELS.build(model_cfg)
        except (TypeError, KeyError) as error:
            raise InputError(f"the config's model cannot be built: {error}") from error
    if not isinstance(model, TrackingModel):
        raise InputError(f"the config's model is a {type(model).__name__}, not one of our trackers")
    if checkpoint is not None:
        model.load_checkpoint(checkpoint)
    return prepare_for_inference(model.to(device))


def drop_unused_detector(model_cfg: dict[str, Any]) -> None:
    if model_cfg.get("detector") and (model_cfg.get("trunk") or not model_cfg.get("encoder")):
        model_cfg["detector"] = None


def choose_device(device: str | torch.device | None) -> torch.device:
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=f"cuda:{device}" if str(device).isdecimal() else device).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"cannot use device {device}: {str(error).splitlines()[0]}") from error
