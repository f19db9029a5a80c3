"""Time `hipwa eval` against TrackEval in one process, and check that their scores are equal.

    python benchmarks/evaluation_speed.py data/boxes/DanceTrack/val [RESULTS]

Both run as fresh processes, so the times include start-up. TrackEval runs twice: with its
defaults, as its MOTChallenge script does, and without the plots and tables that those write. If
RESULTS is left out, the ground truth with seeded misses, jitter and switches is scored.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hipwa_mmtrack.io.box_files import read_ground_truth
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.io.sequences import Sequence, find_sequences
from hipwa_mmtrack.tracks import Tracks

HIPWA = "import sys; from hipwa_mmtrack.cli.main import main; sys.exit(main())"
TRACKEVAL = """
import json, sys, trackeval
from trackeval.metrics import CLEAR, HOTA, Identity

evaluator = trackeval.Evaluator(dict(json.loads(sys.argv[2]), LOG_ON_ERROR=None))
dataset = trackeval.datasets.MotChallenge2DBox(json.loads(sys.argv[1]))
results, _ = evaluator.evaluate([dataset], [HOTA(), CLEAR(), Identity()])
(tracker,) = results["MotChallenge2DBox"].values()
found = tracker["COMBINED_SEQ"]["pedestrian"]
scores = {name: 100 * found["HOTA"][name].mean() for name in ("HOTA", "DetA", "AssA")}
scores |= dict(MOTA=100 * found["CLEAR"]["MOTA"], IDF1=100 * found["Identity"]["IDF1"])
print(json.dumps(scores | dict(IDSW=int(found["CLEAR"]["IDSW"]))))
"""
OUTPUTS = ("PRINT_RESULTS", "TIME_PROGRESS", "OUTPUT_SUMMARY", "OUTPUT_DETAILED", "PLOT_CURVES")
OURS = "hipwa eval"
BASELINES = {"TrackEval, defaults": {}, "TrackEval, no output": dict.fromkeys(OUTPUTS, False)}


def write_imperfect_results(sequences: list[Sequence], folder: Path) -> None:
    """Write each sequence's ground truth with 10% of its boxes missed and the rest moved."""
    random = np.random.default_rng(0)
    for sequence in sequences:
        truth = read_ground_truth(sequence.root / "gt" / "gt.txt")
        truth = truth[random.random(len(truth)) > 0.1]
        with ResultWriter(folder / f"{sequence.name}.txt") as writer:
            for frame_index in range(sequence.length):
                seen = truth.at(frame_index)
                ids = 1 + seen.ids + (truth.ids.max() + 1) * (frame_index // 200)
                boxes = seen.boxes + random.normal(0, 6, seen.boxes.shape)
                rows = np.arange(len(seen))
                writer.write(frame_index, Tracks(ids, boxes, seen.scores, 0 * rows, rows))


def run_timed(*arguments: str) -> tuple[str, float, float]:
    """Run Python, and return its output, wall seconds, and CPU seconds over all its processes."""
    started, before = time.perf_counter(), os.times()
    output = subprocess.check_output([sys.executable, "-c", *arguments], text=True)
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return output, time.perf_counter() - started, cpu


def compare(
    ground_truth: Path, results: Path, sequences: list[Sequence], repeats: int, output_folder: Path
) -> dict[str, np.ndarray]:
    """Run the contenders in turn, and return the best wall and CPU seconds of each."""
    times: dict[str, list[list[float]]] = {name: [] for name in (OURS, *BASELINES)}
    for _ in range(repeats):
        output, *seconds = run_timed(HIPWA, "eval", str(ground_truth), str(results), "--json")
        times[OURS].append(seconds)
        scores = json.loads(output)
        dataset = {
            "BENCHMARK": scores["rules"],
            "GT_FOLDER": str(sequences[0].root.parent),
            "SEQ_INFO": {sequence.name: sequence.length for sequence in sequences},
            "SKIP_SPLIT_FOL": True,
            "TRACKERS_FOLDER": str(results.parent),
            "TRACKERS_TO_EVAL": [results.name],
            "TRACKER_SUB_FOLDER": "",
            "OUTPUT_FOLDER": str(output_folder),
        }
        for baseline, settings in BASELINES.items():
            output, *seconds = run_timed(TRACKEVAL, json.dumps(dataset), json.dumps(settings))
            times[baseline].append(seconds)
            for name, expected in json.loads(output.splitlines()[-1]).items():
                if abs(scores[name] - expected) > 1e-9:
                    sys.exit(f"{name} differs: {scores[name]} here, and {expected} from TrackEval")
    return {name: np.min(runs, axis=0) for name, runs in times.items()}


def measure(ground_truth: Path, results: Path | None, repeats: int) -> dict[str, np.ndarray]:
    """`compare`, on imperfect results unless some are given."""
    sequences = find_sequences(ground_truth)
    with TemporaryDirectory() as scratch:
        folder = (results or Path(scratch, "results")).resolve()
        if not results:
            write_imperfect_results(sequences, folder)
        return compare(ground_truth, folder, sequences, repeats, Path(scratch, "output"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `hipwa eval` against TrackEval.")
    parser.add_argument("ground_truth", type=Path, help="a folder of MOTChallenge sequences")
    parser.add_argument("results", type=Path, nargs="?", help="a folder of result files")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    times = measure(args.ground_truth, args.results, args.repeats)
    print(f"Equal scores. Best of {args.repeats}, {os.cpu_count()} cores:")
    print(f"{'':22}{'wall s':>8}{'ratio':>8}{'CPU s':>8}{'ratio':>8}")
    our_wall, our_cpu = times[OURS]
    for name, (wall, cpu) in times.items():
        print(f"{name:22}{wall:8.2f}{wall / our_wall:8.2f}{cpu:8.2f}{cpu / our_cpu:8.2f}")


if __name__ == "__main__":
    main()
