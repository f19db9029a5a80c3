"""Time each interface beside its baseline, and print the ratios and where our time goes.

    python benchmarks/speed.py
    python benchmarks/speed.py --rows boxes association

Run it on an idle Linux machine, with the peers installed. The rows that are not for a GPU get two
cores, of which `Tracker.update` and the association use one thread.
"""

import argparse
import os
import pkgutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from comparison import Comparison
from printing import describe_machine, markdown_table, progress

# By name, since a process that times its start-up imports this file too.
ROWS = {
    "boxes": "speed_of_update.boxes",
    "frames": "speed_of_update.with_frames",
    "track": "speed_of_track.on_cpu",
    "track-gpu": "speed_of_track.on_gpu",
    "association": "speed_of_update.association",
    "training-gpu": "speed_of_training.on_gpu",
    "eval": "speed_of_commands.evaluation",
    "imports": "speed_of_commands.imports",
}


def format_stages(rows: list[Comparison]) -> str:
    columns = {row.what: row.stages for row in rows if row.stages}
    # The column with the most stages has them in the order of a frame's journey.
    fullest_first = sorted(columns.values(), key=len, reverse=True)
    lines = [
        [
            stage,
            *(f"{1000 * each[stage]:.2f}" if stage in each else "" for each in columns.values()),
        ]
        for stage in dict.fromkeys(stage for each in fullest_first for stage in each)
    ]
    return markdown_table(["our ms a frame", *columns], lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--frames", type=int, default=60, help="how many to time, in most rows")
    parser.add_argument("--data", type=Path, default=Path("data"))
    args = parser.parse_args()

    os.environ.pop("OMP_NUM_THREADS", None)  # it would hold the rows for two cores to one
    # One BLAS thread in this process, while the commands that it starts keep their defaults.
    with patch.dict(os.environ, OPENBLAS_NUM_THREADS="1"):
        import scipy.linalg  # noqa: F401

    cores, rows = sorted(os.sched_getaffinity(0)), []
    for key in args.rows:
        progress(f"Timing {key}")
        os.sched_setaffinity(0, cores if key.endswith("-gpu") else cores[:2])
        with redirect_stdout(sys.stderr):  # the libraries' logs stay out of the Markdown
            rows += pkgutil.resolve_name(ROWS[key])(args.data, args.frames)
    os.sched_setaffinity(0, cores)

    heading = ["what", "baseline", "our time", "its time", "ratio", "target", "note"]
    print(markdown_table(heading, map(Comparison.cells, rows)), end="\n\n")
    if any(row.stages for row in rows):
        print(format_stages(rows), end="\n\n")
    print("Means after a warm-up. The ratio is the baseline's time over ours.")
    print(describe_machine())


if __name__ == "__main__":
    main()
