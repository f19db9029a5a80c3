"""From a config to a model that is ready to track."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from mmdet.registry import MODELS
from mmengine.config import Config
from mmengine.registry import DefaultScope

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack.api.other_detector import swap_detector
from hipwa_mmtrack.config import explaining_config_mistakes, load_config
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.models.inference import prepare_for_inference
from hipwa_mmtrack.models.tracking_model import TrackingModel

type ConfigSource = str | Path | Config | None


def build_model(
    config: ConfigSource = None,
    checkpoint: str | Path | None = None,
    device: str | torch.device | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    detections_given: bool = False,
    *,
    detector: ConfigSource = None,
    detector_checkpoint: str | Path | None = None,
    classes: Sequence[str | int] | None = None,
) -> TrackingModel:
    """Build a model for prediction.

    Args:
        config: A path, a packaged name or a loaded config. None is the shipped model.
        checkpoint: Replaces the parts that it holds.
        device: By default, a GPU where there is one.
        cfg_options: Overrides by dotted key.
        detections_given: Leaves the detector out, unless appearance is pooled from its maps.
        detector: The config of a detector to use in place of the model's own, or "detr".
        detector_checkpoint: The weights of that detector, or of the model's own.
        classes: The names or labels to track. By default, all.
    """
    device = choose_device(device)
    cfg, pipeline = load_config(config), None
    if "model" not in cfg:
        raise InputError(f"{cfg.filename} has no `model`")
    if detector is not None:
        if detections_given:
            raise InputError("detections replace the detector: pass one or the other")
        pipeline = swap_detector(cfg.model, detector, detector_checkpoint)
    elif detector_checkpoint is not None:
        cfg.merge_from_dict({"model.detector.weights": detector_checkpoint})
    if unused := [key for key in cfg_options or () if key.partition(".")[0] != "model"]:
        raise InputError(f"the option {unused[0]} would do nothing: tracking reads only model.*")
    cfg.merge_from_dict(dict(cfg_options or {}))
    model_cfg = cfg.model
    if detections_given:
        drop_unused_detector(model_cfg)
    with DefaultScope.overwrite_default_scope("mmdet"), explaining_config_mistakes():
        model = MODELS.build(model_cfg)
    if not isinstance(model, TrackingModel):
        raise InputError(f"the config's model is a {type(model).__name__}, not one of our trackers")
    if checkpoint is not None:
        model.load_checkpoint(checkpoint, "detector" if detector or detector_checkpoint else None)
    model.test_pipeline = pipeline
    if classes is not None:
        model.chosen_labels = find_labels(classes, () if detections_given else model.class_names)
    return prepare_for_inference(model.to(device))


def find_labels(classes: Sequence[str | int], names: Sequence[str]) -> list[int]:
    """The label of each class, which is one of `names` or is a label already."""
    labels = {name.casefold(): label for label, name in enumerate(names)}
    labels |= {str(label): label for label in range(len(names))}
    found = []
    for each in map(str, [classes] if isinstance(classes, str) else classes):
        if each.casefold() in labels:
            found.append(labels[each.casefold()])
        elif names:
            raise InputError(f"no class {each!r}; the detector has: {', '.join(names)}")
        elif each.isdecimal():
            found.append(int(each))
        else:
            raise InputError(f"no class {each!r}; these detections' classes have only numbers")
    return found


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
