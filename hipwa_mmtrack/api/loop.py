"""The one loop that takes a source to tracks."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.detection_files import DetectionFile
from hipwa_mmtrack.io.prefetch import prefetch
from hipwa_mmtrack.io.sequences import Half
from hipwa_mmtrack.io.sources import Source
from hipwa_mmtrack.models.tracking_model import Regions, TrackingModel
from hipwa_mmtrack.tracks import Tracks

_FRAMES_AHEAD = 4


@dataclass(frozen=True)
class TrackedFrame:
    """One frame of a source, tracked.

    Attributes:
        index: Its place in the source, counted from 0.
        timestamp: Seconds since the source's first frame.
        image: (H, W, 3) BGR, or None where the source has only boxes.
        detections: (N, 6) xyxy, score and label. `tracks.indices` are rows of it.
        regions: What appearance was pooled from, if it was.
        class_names: The name of each of the detector's labels.
    """

    index: int
    timestamp: float
    image: np.ndarray | None
    detections: np.ndarray
    tracks: Tracks
    regions: Regions | None
    class_names: tuple[str, ...]


def track_source(
    model: TrackingModel,
    source: Source,
    detections: Path | None = None,
    half: Half = None,
    want_images: bool = True,
) -> Generator[TrackedFrame]:
    """Track one source with a fresh tracker. Its frames are decoded while the networks run.

    Args:
        want_images: Whether the caller needs the images, even if the model does not.
    """
    if detections is None and not source.has_images:
        raise InputError(f"{source.name} has no frames to detect in: pass --detections")
    given = DetectionFile(detections, source) if detections is not None else None
    model.tracker.reset(source.frame_rate)
    decode = source.has_images and (want_images or given is None or model.uses_frames)
    frames = source.frames(half, decode)
    if decode:
        frames = prefetch(frames, 1 if source.live else _FRAMES_AHEAD)
    frame, names = None, model.class_names
    with closing(frames):
        for count, frame in enumerate(frames):
            if given is not None and count == 0:
                given.check_start(frame.index)
            found = given.at(frame.index) if given is not None else None
            result = model.track(frame.image, found, frame.timestamp)
            yield TrackedFrame(frame.index, frame.timestamp, frame.image, *result, names)
    if given is not None and frame is not None and half != "train":
        given.check_end(frame.index + 1)
