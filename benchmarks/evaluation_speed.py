"""Time `hipwa eval` against TrackEval in one process, and check that their scores are equal.

    python benchmarks/evaluation_speed.py data/boxes/DanceTrack/val [RESULTS]

Both run as fresh processes, so the times include start-up. TrackEval runs as its MOTChallenge
script does, but writes no plots or tables, which favours it. Without RESULTS, the ground truth with
seeded misses, jitter and identity switches stands in for a tracker.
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

evaluator = trackeval.Evaluator(dict(
    USE_PARALLEL=False, PRINT_RESULTS=False, TIME_PROGRESS=False, LOG_ON_ERROR=None,
    OUTPUT_SUMMARY=False, OUTPUT_DETAILED=False, PLOT_CURVES=False,
))
dataset = trackeval.datasets.MotChallenge2DBox(json.loads(sys.argv[1]))
results, _ = evaluator.evaluate([dataset], [HOTA(), CLEAR(), Identity()])
(tracker,) = results["MotChallenge2DBox"].values()
found = tracker["COMBINED_SEQ"]["pedestrian"]
scores = {name: 100 * found["HOTA"][name].mean() for name in ("HOTA", "DetA", "AssA")}
scores |= dict(MOTA=100 * found["CLEAR"]["MOTA"], IDF1=100 * found["Identity"]["IDF1"])
print(json.dumps(scores | dict(IDSW=int(found["CLEAR"]["IDSW"]))))
"""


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


def compare(ground_truth: Path, results: Path, sequences: list[Sequence], repeats: int) -> None:
    """Run the two in turn, and print the best time of each."""
    ours, theirs = [], []
    for _ in range(repeats):
        output, *times = run_timed(HIPWA, "eval", str(ground_truth), str(results), "--json")
        scores = json.loads(output)
        ours.append(times)
        config = {
            "BENCHMARK": scores["rules"],
            "GT_FOLDER": str(sequences[0].root.parent),
            "SEQ_INFO": {sequence.name: sequence.length for sequence in sequences},
            "TRACKERS_FOLDER": str(results.parent),
            "TRACKERS_TO_EVAL": [results.name],
            "TRACKER_SUB_FOLDER": "",
            "SKIP_SPLIT_FOL": True,
        }
        output, *times = run_timed(TRACKEVAL, json.dumps(config))
        theirs.append(times)
        for name, expected in json.loads(output.splitlines()[-1]).items():
            if abs(scores[name] - expected) > 1e-9:
                sys.exit(f"{name} differs: {scores[name]} here, and {expected} from TrackEval")

    our_best, their_best = np.min(ours, axis=0), np.min(theirs, axis=0)
    print(f"Equal scores (HOTA {scores['HOTA']:.3f}). Best of {repeats}, {os.cpu_count()} cores:")
    print(f"{'':12}{'wall':>8}{'CPU':>9}")
    for name, (wall, cpu), unit in (
        ("TrackEval", their_best, "s"),
        ("hipwa eval", our_best, "s"),
        ("speed-up", their_best / our_best, "x"),
    ):
        print(f"{name:12}{wall:7.2f}{unit}{cpu:8.2f}{unit}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `hipwa eval` against TrackEval.")
    parser.add_argument("ground_truth", type=Path, help="a folder of MOTChallenge sequences")
    parser.add_argument("results", type=Path, nargs="?", help="a folder of result files")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    sequences = find_sequences(args.ground_truth)
    with TemporaryDirectory() as scratch:
        results = (args.results or Path(scratch)).resolve()
        if not args.results:
            write_imperfect_results(sequences, results)
        compare(args.ground_truth, results, sequences, args.repeats)


if __name__ == "__main__":
    main()
