"""Time each feature through each interface: on a short scene, a long one and a crowded one.

    python benchmarks/features.py
    python benchmarks/features.py --cases drawing p3aformer

Run it from the repository's root, on an idle Linux machine. The scenes are made up, at 1080p. Each
run is a fresh process, so the time of a frame is what the long run's extra frames cost, and the
start-up is what then remains of the short run.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from comparison import format_time
from crowd import plain_tracks, simulate_crowd
from feature_cases import CASES, Case
from printing import describe_machine, markdown_table, progress
from probes import in_fresh_process

from hipwa_mmtrack.io.results import DetectionWriter, ResultWriter

_PEOPLE, _SIZE = 20, (1920, 1080)
_TRAINING_FRAMES = 100


def write_scene(root: Path, people: int, length: int, has_frames: bool) -> Path:
    """A labelled sequence, in a folder of its own. An earlier case's is used again."""
    scene = root / f"{people}-{length}-{has_frames}" / "scene"
    if scene.exists():
        return scene
    (scene / "img1").mkdir(parents=True)
    (scene / "seqinfo.ini").write_text(f"[Sequence]\nframeRate=30\nseqLength={length}\n")
    with (
        DetectionWriter(scene / "det/det.txt") as found,
        ResultWriter(scene / "perfect.txt") as truth,
    ):
        crowd = simulate_crowd(people, length, _SIZE, has_frames, with_identities=True)
        for index, (rows, image) in enumerate(crowd):
            found.write_detections(index, rows * [1, 1, 1, 1, 1, 0])  # one class
            truth.write(
                index, plain_tracks(rows[:, 5].astype(int), rows[:, :4], np.ones(len(rows)))
            )
            if image is not None:
                cv2.imwrite(str(scene / f"img1/{index + 1:06d}.jpg"), image)
    (scene / "gt").mkdir()
    (scene / "gt/gt.txt").write_text((scene / "perfect.txt").read_text().replace("-1,-1,0", "1,1"))
    return scene


def save_random_weights(config: str, path: Path) -> None:
    import torch
    from mmdet.registry import MODELS
    from mmengine.registry import init_default_scope

    import hipwa_mmtrack.plugin

    init_default_scope("mmdet")
    torch.manual_seed(0)
    model = MODELS.build(hipwa_mmtrack.load_config(config).model)
    for name, parameter in model.named_parameters():
        if "cls" in name:  # or every anchor would be a detection
            parameter.data.fill_(-8 if name.endswith("bias") else 0)
    torch.save(dict(state_dict=model.state_dict()), path)


def run(case: Case, root: Path, people: int, count: int) -> tuple[float, float]:
    """The seconds and the peak megabytes of one run."""
    length = count if case.unit == "frame" else _TRAINING_FRAMES
    scene = write_scene(root, people, length, case.has_frames)
    with TemporaryDirectory(dir=root) as out, Path(out, "log").open("w+") as log:
        values = dict(
            SCENE=scene, SCENES=scene.parent, COUNT=count, OUT=out, WEIGHTS=root / "w.pth"
        )
        variables = os.environ | {name: str(value) for name, value in values.items()}
        variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        started = time.perf_counter()
        process = subprocess.Popen(case.command, shell=True, env=variables, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            raise SystemExit(f"{case.command} failed:\n{Path(log.name).read_text()[-2000:]}")
    return seconds, usage.ru_maxrss / 1e3


def measure(case: Case, root: Path) -> list[str]:
    progress(f"Timing {case.title}")
    if case.random_weights is not None:
        in_fresh_process(save_random_weights, case.random_weights, root / "w.pth")
    count = 10 * case.short
    short, long = (run(case, root, _PEOPLE, each) for each in (case.short, count))
    each = (long[0] - short[0]) / (count - case.short)
    start_up = short[0] - case.short * each
    crowded = run(case, root, 10 * _PEOPLE, count) if case.crowds else None
    return [
        case.title,
        f"{count:,} {case.unit}s",
        f"{start_up:.1f} s",
        format_time(each),
        format_time((crowded[0] - start_up) / count) if crowded else "",
        " / ".join(f"{result[1]:.0f}" for result in (short, long, crowded) if result),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    heading = ["what", "long run", "start-up", f"each, {_PEOPLE} people", f"{10 * _PEOPLE} people"]
    with TemporaryDirectory() as root:
        rows = []
        for key in args.cases:
            rows.append(measure(CASES[key], Path(root)))
            progress(" | ".join(rows[-1]))
    print(markdown_table([*heading, "peak MB: short / long / crowded"], rows), end="\n\n")
    print(describe_machine())


if __name__ == "__main__":
    main()
