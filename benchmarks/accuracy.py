"""Run our trackers and the peers on the same detections, online, and print one Markdown table.

    python benchmarks/accuracy.py
    python benchmarks/accuracy.py --ablations
    python benchmarks/accuracy.py --sets pets --trackers default \\
        --variant short model.tracker.window=8

docs/benchmarks.md says how to install the peers. Their results and times, and the shipped
detector's boxes, are kept between runs, so a second run only redoes ours. Pass --fresh for times
that are side by side.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from contenders import WITHOUT_APPEARANCE, WITHOUT_TOKENS, Contender, Ours, use_one_thread
from mmengine.config import DictAction
from peers import PEERS
from printing import describe_machine, markdown_table
from sequence_runs import run_sequence
from validation_sets import SETS

from hipwa_mmtrack.evaluation.evaluator import evaluate
from hipwa_mmtrack.evaluation.metrics import Metrics

Settings = dict[str, dict[str, Any]]
OURS: Settings = {
    "default": dict(name="HiPWA, default"),
    "paper": dict(name="HiPWA, the paper's tracker", config="hipwa_appearance_only"),
    "pixelwise": dict(name="PixelWiseTracker", config="pixelwise_tracker"),
}
POOLED = [key for key, each in SETS.items() if each.has_frames and each.detections is not None]


class Result(NamedTuple):
    """One tracker on some sequences: the metrics of each, and the time of every update call."""

    metrics: list[Metrics]
    seconds: list[float]

    @property
    def scores(self) -> dict[str, float]:
        return Metrics.combine(self.metrics).summary()


Column = dict[str, Result]


def ablations() -> Settings:
    """The default, each addition switched off, and a detector whose scores run low."""
    birth_score = Ours("default").tracker.model.tracker.birth_score
    with_frames: Settings = {
        "appearance": WITHOUT_APPEARANCE,
        "colours": {"model.colour": None},
        "tokens": WITHOUT_TOKENS,
        "memory": {"model.tracker.memory": 0},
        "camera-motion": {"model.tracker.camera_motion": False},
        "banded-mask": {"model.head.banded": False},
    }
    changes: Settings = {
        **{key: dict(options, needs_frames=True) for key, options in with_frames.items()},
        "weak-detections": {"model.tracker.min_score": birth_score},
        "frame-rate": dict(knows_frame_rate=False),
        "doubt-of-growth": {"model.tracker.growth_weight": 0},
        "hidden-tracks": {"model.tracker.hidden_threshold": 1},
        "estimates": {"model.tracker.estimate_boxes": False},
    }
    without: Settings = {
        f"no-{key}": dict(options, name=f"without {key.replace('-', ' ')}")
        for key, options in changes.items()
    }
    low = dict(name="with every score times 0.7", score_scale=0.7)
    unstretched = low | {"name": "the same, without the stretch", "model.tracker.max_stretch": 1}
    return {"default": OURS["default"], **without, "low-scores": low, "no-stretch": unstretched}


def choose_contenders(args: argparse.Namespace) -> dict[str, Contender]:
    ours = ablations() if args.ablations else OURS
    known = [*ours, *([] if args.ablations else PEERS)]
    chosen = known if args.trackers is None else args.trackers
    if unknown := set(chosen) - set(known):
        raise SystemExit(f"no tracker {', '.join(sorted(unknown))}; there are: {', '.join(known)}")
    contenders = {key: Ours(**ours[key]) if key in ours else PEERS[key] for key in chosen}
    options = argparse.ArgumentParser(prog="--variant NAME")
    options.add_argument("values", nargs="+", action=DictAction, metavar="KEY=VALUE")
    for name, *pairs in args.variant:
        contenders[f"variant-{name}"] = Ours(name, **options.parse_args(pairs).values)
    return contenders


def measure(
    set_key: str, contenders: dict[str, Contender], detections: list[Path], args: argparse.Namespace
) -> Column:
    dataset = SETS[set_key]
    able = {
        key: each
        for key, each in contenders.items()
        if not each.absence and (dataset.has_frames or not each.needs_frames)
    }
    folders = {each: args.work_dir / "results" / set_key / key for key, each in able.items()}
    sequences = dataset.sequences(args.data)
    runs = [
        run_sequence(folders, dataset, sequence, file, args.fresh)
        for sequence, file in zip(sequences, detections, strict=True)
    ]
    column, names = {}, [sequence.name for sequence in sequences]
    for key, each in able.items():
        scores = evaluate(args.data / dataset.folder, folders[each], dataset.half, names=names)
        (scored_class,) = scores.classes
        seconds = [call for run in runs for call in run[each]]
        column[key] = Result([scores.combined(scored_class)], seconds)
    return column


def pool(columns: list[Column]) -> Column:
    return {
        key: Result(
            [metrics for column in columns for metrics in column[key].metrics],
            [call for column in columns for call in column[key].seconds],
        )
        for key in columns[0]
    }


def format_cell(column: Column, key: str) -> str:
    if key not in column:
        return "-"
    scores, milliseconds = column[key].scores, 1000 * np.mean(column[key].seconds)
    mark = "**" if scores["HOTA"] == max(each.scores["HOTA"] for each in column.values()) else ""
    return (
        f"{mark}{scores['HOTA']:.1f}{mark} / {scores['IDF1']:.1f} / {scores['MOTA']:.1f} / "
        f"{milliseconds:.1f}"
    )


def format_lead(column: Column) -> str:
    best_peer = max(result.scores["HOTA"] for key, result in column.items() if key in PEERS)
    return f"{column['default'].scores['HOTA'] - best_peer:+.1f}"


def format_table(contenders: dict[str, Contender], columns: dict[str, Column]) -> str:
    rows = [
        [each.name, each.absence]
        if each.absence
        else [each.name, *(format_cell(column, key) for column in columns.values())]
        for key, each in contenders.items()
    ]
    if "default" in contenders and any(key in PEERS for each in columns.values() for key in each):
        rows.append(["default's HOTA over the best peer's", *map(format_lead, columns.values())])
    return markdown_table(["tracker", *columns], rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument(
        "--trackers",
        nargs="*",
        metavar="NAME",
        help=f"{', '.join([*OURS, *PEERS])}; with --ablations, default, no-memory and so on",
    )
    parser.add_argument("--ablations", action="store_true", help="switch off each addition")
    parser.add_argument(
        "--variant",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "KEY=VALUE"),
        help="add a row of ours; a key is config, checkpoint or a dotted key of the config",
    )
    parser.add_argument("--fresh", action="store_true", help="detect and run the peers again")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/benchmarks"))
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    contenders = choose_contenders(args)
    detections = {
        key: [
            SETS[key].detection_file(sequence, args.work_dir / "detections", args.fresh)
            for sequence in SETS[key].sequences(args.data)
        ]
        for key in args.sets
    }
    use_one_thread()  # only now, since detection is not timed
    measured = {key: measure(key, contenders, files, args) for key, files in detections.items()}

    columns = {SETS[key].title: column for key, column in measured.items()}
    notes = ["HOTA / IDF1 / MOTA / ms a frame of the update call, on one thread."]
    if args.ablations and (pooled := [key for key in POOLED if key in measured]):
        columns["pooled"] = pool([measured[key] for key in pooled])
        notes.append(f"Pooled over {'; '.join(SETS[key].title for key in pooled)}.")
    notes.append("MOT17 and MOT20 are second halves. A dash marks a row that needs frames.")
    notes.append("Each tracker keeps its own thresholds, whatever the detector's range of scores.")
    print(format_table(contenders, columns), "", *notes, describe_machine(), sep="\n")


if __name__ == "__main__":
    main()
