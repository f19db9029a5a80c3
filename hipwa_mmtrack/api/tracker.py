"""Tracking behind any detector, from any Python program."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch

from hipwa_mmtrack.api.building import ConfigSource, build_model
from hipwa_mmtrack.api.checks import as_detections, as_image, as_seconds
from hipwa_mmtrack.tracks import Tracks


class Tracker:
    """Gives identities to the detections of one video, frame by frame.

    Args:
        frame_rate: Frames per second, for frames that come with no timestamp. By default, 30.
        config: A path, a packaged name or a loaded config. None is the shipped model.
        checkpoint: Replaces the parts that it holds.
        device: By default, a GPU where there is one.
        cfg_options: Overrides by dotted key, as in `{"model.tracker.birth_score": 0.4}`.
    """

    def __init__(
        self,
        frame_rate: float | None = None,
        *,
        config: ConfigSource = None,
        checkpoint: str | Path | None = None,
        device: str | None = None,
        cfg_options: Mapping[str, Any] | None = None,
    ) -> None:
        self.model = build_model(config, checkpoint, device, cfg_options, detections_given=True)
        self.reset(frame_rate)

    def reset(self, frame_rate: float | None = None) -> None:
        """Start a new video, at the same frame rate unless one is given."""
        self.model.tracker.reset(frame_rate)

    def update(self, detections: Any, frame: Any = None, timestamp: float | None = None) -> Tracks:
        """Track the next frame. Call it for frames with no detections too.

        Args:
            detections: (N, 5 or 6) xyxy in pixels, score from 0 to 1, and optionally class.
            frame: (H, W, 3) uint8 BGR. Without it, the boxes alone decide.
            timestamp: Seconds, where frames are uneven.

        Raises:
            InputError: Names what is wrong with the input. The tracker is left as it was.
        """
        checked = as_image(frame), as_detections(detections), as_seconds(timestamp)
        # Callers often run their whole detector loop under autocast. We choose our own precision.
        kind = self.model.device.type
        with (
            torch.autocast(kind, enabled=False)
            if torch.is_autocast_enabled(kind)
            else nullcontext()
        ):
            return self.model.track(*checked).tracks
