"""Detecting and tracking in a video, from any Python program."""

from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hipwa_mmtrack.api.building import ConfigSource, build_model
from hipwa_mmtrack.api.loop import TrackedFrame, track_source
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.detection_files import find_detections
from hipwa_mmtrack.io.sources import open_sources


def track_video(
    source: str | Path | int,
    *,
    detections: str | Path | None = None,
    detector: ConfigSource = None,
    detector_checkpoint: str | Path | None = None,
    classes: Sequence[str | int] | None = None,
    config: ConfigSource = None,
    checkpoint: str | Path | None = None,
    device: str | None = None,
    cfg_options: Mapping[str, Any] | None = None,
) -> Generator[TrackedFrame]:
    """Detect and track in a video, an image folder, a sequence, a camera or a stream.

    Args:
        detections: A MOTChallenge file that replaces the detector.
        detector: The config of a trained mmdet detector to use instead, or "detr".
        detector_checkpoint: Its weights.
        classes: The names or labels to track. `Tracker` describes the other arguments.
    """
    sources = open_sources(str(source))
    if len(sources) != 1:
        raise InputError(f"{source} holds {len(sources)} sequences: pass one of them")
    model = build_model(
        config,
        checkpoint,
        device,
        cfg_options,
        detections is not None,
        detector=detector,
        detector_checkpoint=detector_checkpoint,
        classes=classes,
    )
    return track_source(model, sources[0], find_detections(sources[0], detections))
