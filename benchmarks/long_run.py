"""Show whether memory and the time of a frame stay flat, through the API and the command.

    python benchmarks/long_run.py
    python benchmarks/long_run.py --frames 10000 --cases api-boxes command-frames

People come and go, and one never leaves. Each case runs in a fresh process, on Linux.
"""

import argparse
import mmap
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from crowd import simulate_crowd
from printing import describe_machine, markdown_table, progress
from probes import in_fresh_process, run_track_command

from hipwa_mmtrack import Tracker, Tracks
from hipwa_mmtrack.io.results import DetectionWriter
from hipwa_mmtrack.io.video_writer import VideoWriter

CASES = ["api-boxes", "api-frames", "command-boxes", "command-frames"]
_PARTS = 10
_FRAME_RATE = 30
_SIZE = (320, 180)
# Otherwise the trunk would enlarge the small frames, and take several times as long.
_SIZE_KEY = "model.trunk.test_size"


class Log:
    """Each tenth of a run, in a size that does not grow with the run."""

    def __init__(self, length: int) -> None:
        self.part_length, self.frames = length // _PARTS, 0
        self.milliseconds = np.zeros(_PARTS)
        self.megabytes: list[float] = []
        self.identities = 0
        self.identities_of_stayer: set[int] = set()

    def add(self, tracks: Tracks, seconds: float) -> None:
        self.milliseconds[self.frames // self.part_length] += 1000 * seconds / self.part_length
        self.frames += 1
        self.identities = max(self.identities, tracks.ids.max(initial=0))
        self.identities_of_stayer.update(tracks.ids[tracks.indices == 0].tolist())
        if self.frames % self.part_length == 0:
            resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
            self.megabytes.append(resident_pages * mmap.PAGESIZE / 1e6)


def through_api(people: int, length: int, with_frames: bool) -> Log:
    log, tracker = Log(length), Tracker(_FRAME_RATE, cfg_options={_SIZE_KEY: _SIZE})
    for detections, image in simulate_crowd(people, length, _SIZE, with_frames):
        started = time.perf_counter()
        tracks = tracker.update(detections, image)
        log.add(tracks, time.perf_counter() - started)
    return log


def through_command(source: Path, detections: Path, length: int) -> Log:
    log, last = Log(length), 0.0

    def after_frame(tracks: Tracks) -> None:
        nonlocal last
        log.add(tracks, time.perf_counter() - last if log.frames else 0)  # not the start-up
        last = time.perf_counter()

    arguments = [str(source), "--detections", str(detections), "--out", str(source.parent / "out")]
    run_track_command([*arguments, "--cfg-options", f"{_SIZE_KEY}={_SIZE}"], after_frame)
    return log


def write_scene(folder: Path, people: int, length: int, with_frames: bool) -> tuple[Path, Path]:
    """Return the source, which is a video or a sequence without frames, and its detections."""
    detections, video = folder / "scene/det/det.txt", folder / "scene.mp4"
    with ExitStack() as stack:
        boxes = stack.enter_context(DetectionWriter(detections))
        images = stack.enter_context(VideoWriter(video, _FRAME_RATE))
        for index, (rows, image) in enumerate(simulate_crowd(people, length, _SIZE, with_frames)):
            boxes.write_detections(index, rows)
            if image is not None:
                images.write(image, index / _FRAME_RATE)
    return video if with_frames else folder / "scene", detections


def run_case(case: str, people: int, length: int) -> Log:
    progress(f"Running {case}")
    with_frames = case.endswith("frames")
    if case.startswith("api"):
        return in_fresh_process(through_api, people, length, with_frames)
    with TemporaryDirectory() as scratch:
        source, detections = write_scene(Path(scratch), people, length, with_frames)
        return in_fresh_process(through_command, source, detections, length)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--people", type=int, default=8, help="in view at once")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    args = parser.parse_args()
    if args.frames < _PARTS or args.frames % _PARTS:
        parser.error(f"--frames must be a positive multiple of {_PARTS}")

    rows, notes = [], []
    for case in args.cases:
        log = run_case(case, args.people, args.frames)
        for unit, values, digits in (("ms a frame", log.milliseconds, 2), ("MB", log.megabytes, 0)):
            # From the second tenth, since the first holds the warm-up.
            change = f"{values[-1] / values[1] - 1:+.1%}"
            rows.append([f"{case}, {unit}", *(f"{value:.{digits}f}" for value in values), change])
        stayer = len(log.identities_of_stayer)
        notes.append(f"- {case}: {log.identities:,} identities; the one who stays had {stayer}.")
    ends = [f"{part * args.frames // _PARTS:,}" for part in range(1, _PARTS + 1)]
    print(markdown_table(["up to frame", *ends, "last over second"], rows), "", *notes, sep="\n")
    print(f"\n{args.people} people at {_SIZE[0]}x{_SIZE[1]}. Memory is resident memory.")
    print(describe_machine())


if __name__ == "__main__":
    main()
