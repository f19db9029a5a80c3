"""The one interface through which the benchmarks run a tracker, and ours behind it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import cv2
import numpy as np
import torch

from hipwa_mmtrack import Tracker, Tracks

WITHOUT_TOKENS = dict.fromkeys(["model.trunk", "model.encoder", "model.head"])
WITHOUT_APPEARANCE = WITHOUT_TOKENS | {"model.colour": None}


class Contender(ABC):
    """A tracker, on the CPU.

    Attributes:
        requires: The modules that it needs beyond this package's own dependencies.
        needs_frames: Whether it has nothing to show on boxes alone.
        seconds: The time of each update call since `start`, without converting its arguments.
    """

    requires: tuple[str, ...] = ()
    needs_frames = False

    def __init__(self, name: str) -> None:
        self.name = name
        self.seconds: list[float] = []

    @property
    def absence(self) -> str:
        """Why it cannot run here, if it cannot."""
        missing = [module for module in self.requires if find_spec(module) is None]
        return f"`{missing[0]}` is not installed" if missing else ""

    def start(self, frame_rate: float, has_frames: bool) -> None:
        """Begin a video."""
        self.seconds = []
        self._start(frame_rate, has_frames)

    @abstractmethod
    def update(self, detections: np.ndarray, image: np.ndarray | None) -> Tracks:
        """Track (N, 6) xyxy, score and label."""

    @abstractmethod
    def _start(self, frame_rate: float, has_frames: bool) -> None: ...

    def _timed(self, update: Callable[..., Any], *arguments: Any) -> Any:
        started = time.perf_counter()
        result = update(*arguments)
        self.seconds.append(time.perf_counter() - started)
        return result


class Ours(Contender):
    """`Tracker`, with a config, a checkpoint and overrides by dotted key as it takes them."""

    def __init__(
        self,
        name: str,
        *,
        config: str | None = None,
        checkpoint: str | None = None,
        knows_frame_rate: bool = True,
        score_scale: float = 1.0,
        needs_frames: bool = False,
        **cfg_options: Any,
    ) -> None:
        super().__init__(name)
        self.tracker = Tracker(
            config=config, checkpoint=checkpoint, device="cpu", cfg_options=cfg_options
        )
        self.knows_frame_rate, self.score_scale = knows_frame_rate, score_scale
        self.needs_frames = needs_frames or getattr(self.tracker.model.tracker, "motion", 0) is None

    def _start(self, frame_rate: float, has_frames: bool) -> None:
        self.tracker.reset(frame_rate if self.knows_frame_rate else None)

    def update(self, detections: np.ndarray, image: np.ndarray | None) -> Tracks:
        scaled = detections * [1, 1, 1, 1, self.score_scale, 1]
        return self._timed(self.tracker.update, scaled, image).estimates


def use_one_thread() -> None:
    """NumPy's threads are not among these: they are set before it is imported."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
