"""Watching the package at work without changing it: by stage, by frame, and from a cold start."""

import pkgutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout
from io import StringIO
from multiprocessing import get_context
from typing import Any
from unittest.mock import patch

from hipwa_mmtrack.cli.main import main
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.tracks import Tracks

# Each stage's functions, inside the package. None of them calls another.
UPDATE_STAGES = {
    "resize for appearance": ["models.hipwa.model.fit_frame"],
    "appearance trunk": ["models.hipwa.trunk.AppearanceTrunk.forward"],
    "part-whole encoder": ["models.hipwa.encoder.HierarchicalPartWholeEncoder.forward"],
    "association head": ["trackers.token_window.TokenWindow.score"],
    "colour signatures": ["trackers.sliding_window.colour_signatures"],
    "colour memory": [
        f"trackers.colour_memory.ColourMemory.{name}" for name in ("compare", "observe")
    ],
    "camera motion": ["trackers.camera.CameraMotion.update"],
    "motion histories": [
        f"trackers.motion_history.MotionHistory.{name}"
        for name in ("forecast", "observe", "move_with_camera")
    ],
    "motion features": [
        f"trackers.sliding_window.{name}" for name in ("candidate_pairs", "sudden_growth")
    ],
    "motion and colour networks": ["trackers.sliding_window.SlidingWindowTracker._ask"],
    "matching": ["trackers.sliding_window.match"],
    "box estimator": [
        f"trackers.sliding_window.{name}" for name in ("find_subjects", "estimate_tracks")
    ],
}
TRACK_STAGES = {
    "resize for the detector": ["models.tracking_model.fit_frame"],
    "detector's backbone and neck": ["models.detection.DetectorPass.__init__"],
    "detector's head and NMS": ["models.detection.DetectorPass.instances"],
    **UPDATE_STAGES,
}


@contextmanager
def timing_stages(stages: Mapping[str, list[str]]) -> Iterator[dict[str, float]]:
    """Give the seconds spent in each stage so far."""
    seconds: dict[str, float] = defaultdict(float)

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            started = time.perf_counter()
            result = function(*args, **kwargs)
            seconds[stage] += time.perf_counter() - started
            return result

        return call

    with ExitStack() as stack:
        for stage, names in stages.items():
            for name in (f"hipwa_mmtrack.{name}" for name in names):
                stack.enter_context(patch(name, timed(stage, pkgutil.resolve_name(name))))
        yield seconds


def run_track_command(arguments: list[str], after_frame: Callable[[Tracks], None]) -> None:
    """Run `hipwa track` in this process, and report each frame that reaches the result file."""
    write = ResultWriter.write

    def write_and_report(writer: ResultWriter, frame_index: int, tracks: Tracks) -> None:
        write(writer, frame_index, tracks)
        after_frame(tracks)

    with patch.object(ResultWriter, "write", write_and_report), redirect_stdout(StringIO()):
        if main(["track", *arguments]):
            raise RuntimeError("hipwa track failed")


def in_fresh_process[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function with none of this process's imports, threads or memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
