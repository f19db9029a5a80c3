"""The commands that must not wait for torch: `hipwa eval` and `hipwa --help`."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from comparison import Comparison, format_time
from evaluation_speed import BASELINES, HIPWA, OURS, measure, write_imperfect_results

from hipwa_mmtrack.io.sequences import find_sequences

_DANCES = "boxes/DanceTrack/val"


def evaluation(data: Path, length: int) -> Iterator[Comparison]:
    times = measure(data / _DANCES, None, repeats=2)
    for name, settings in BASELINES.items():
        # The target is against TrackEval's script as it comes.
        target, walls = None if settings else 2, (times[OURS][0], times[name][0])
        note = "equal scores; with start-up"  # `measure` stops if they differ
        yield Comparison("`hipwa eval`, DanceTrack val, two cores", name, target, walls, note)


def imports(data: Path, length: int) -> Iterator[Comparison]:
    shortest = min(find_sequences(data / _DANCES), key=lambda sequence: sequence.length)
    with TemporaryDirectory() as results:
        write_imperfect_results([shortest], Path(results))
        for arguments in (["--help"], ["eval", str(shortest.root), results]):
            command = [sys.executable, "-X", "importtime", "-c", HIPWA, *arguments]
            started = time.perf_counter()
            log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
            took = format_time(time.perf_counter() - started)
            heavy = sorted(set(re.findall(r"\| +(torch|mmdet)\b", log)))
            verdict = f"**missed**, imports {' and '.join(heavy)}" if heavy else "met"
            what = f"`hipwa {arguments[0]}` imports neither torch nor mmdet"
            yield Comparison(what, "", None, note=f"{verdict}; ran in {took}")
