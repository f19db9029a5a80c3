"""Putting a user's trained detector in place of a model's own."""

from pathlib import Path
from typing import Any

from mmdet.registry import DATASETS, MODELS
from mmengine.config import Config, ConfigDict

from hipwa_mmtrack.config import load_config
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.models.frames import DetectorPipeline
from hipwa_mmtrack.weights.files import read_checkpoint

_PRETRAINED = {"detr": "detectors/detr_coco"}
# A focal loss leaves even plain objects at modest scores, which would start no track.
_FOCAL_THRESHOLDS = dict(birth_score=0.4, confirm_score=0.6)


def swap_detector(
    model_cfg: ConfigDict, detector: str | Path | Config, checkpoint: str | Path | None
) -> DetectorPipeline | None:
    """Change a model's config to use another detector, and that detector's class names.

    Args:
        detector: The config of an mmdet detector, of an mmdet tracker or of one of our models.
        checkpoint: The detector's weights, unless its config names them.

    Returns:
        How the detector's config prepares a frame. Ours need only their `test_size`.
    """
    if model_cfg.get("encoder") and not model_cfg.get("trunk"):
        raise InputError(
            "this config pools appearance from its own detector's maps, so it cannot take "
            "another detector: leave out --config"
        )
    cfg = load_config(_PRETRAINED.get(str(detector), detector))
    model = cfg.get("model") or ConfigDict()
    network = model.get("detector") or model
    if "backbone" not in network:
        raise InputError(f"{cfg.filename} is not the config of a detector")
    network.weights = checkpoint or network.get("weights")
    if network.weights is None:
        raise InputError(f"{detector} names no trained weights: pass --detector-checkpoint")
    model_cfg.detector = network

    if getattr(MODELS.get(model.type), "__module__", "").startswith("hipwa_mmtrack."):
        model_cfg.pop("test_size", None)
        model_cfg.pop("class_names", None)
        model_cfg.update({key: model[key] for key in ("test_size", "class_names") if key in model})
        return None

    network.setdefault("_scope_", cfg.get("default_scope") or "mmdet")
    if "data_preprocessor" not in network:  # mmdet's trackers keep it beside their detector
        network.data_preprocessor = dict(model.data_preprocessor, type="DetDataPreprocessor")
        network.data_preprocessor.pop("use_det_processor", None)
    if model_cfg.type == "HiPWA":
        by_loss = _FOCAL_THRESHOLDS if "Focal" in str(network.get("bbox_head")) else {}
        model_cfg.tracker = {**cfg.get("tracker_scores", by_loss), **model_cfg.get("tracker", {})}
    dataset = _test_dataset(cfg)
    model_cfg.class_names = _class_names(dataset, network.weights)
    return DetectorPipeline(dataset.pipeline, network._scope_)


def _test_dataset(cfg: Config) -> ConfigDict:
    """The data set that has the pipeline, inside any that only wrap it."""
    dataset = (cfg.get("test_dataloader") or {}).get("dataset")
    while dataset and "pipeline" not in dataset:
        dataset = dataset.get("dataset") or dataset.get("datasets", [None])[0]
    if not dataset:
        raise InputError(f"{cfg.filename} has no test pipeline, which says how to size a frame")
    return dataset


def _class_names(dataset: ConfigDict, weights: str | Path) -> tuple[str, ...]:
    """Those that the detector was trained with, or else those of its config's data set."""
    meta, _ = read_checkpoint(weights)
    defaults = getattr(DATASETS.get(dataset.type), "METAINFO", None)
    sources: list[Any] = [meta.get("dataset_meta"), meta, dataset.get("metainfo"), defaults]
    for source in filter(None, sources):
        if names := source.get("classes") or source.get("CLASSES"):
            return (names,) if isinstance(names, str) else tuple(names)
    return ()
