"""`hipwa eval`: score result files against ground truth."""

import argparse
import json
import os
import sys
from pathlib import Path

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation import RULES, Scores, evaluate
from hipwa_mmtrack.evaluation.scores import format_table, printable
lazy from hipwa_mmtrack.visualization.report import write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "ground_truth",
        type=Path,
        metavar="GT",
        help="a sequence or a label file, a folder of either, or a KITTI folder",
    )
    parser.add_argument(
        "results",
        type=Path,
        nargs="+",
        metavar="RESULTS",
        help="a folder of <sequence>.txt files, or one file; several are compared",
    )
    parser.add_argument(
        "--half",
        choices=["train", "val", "all"],
        help="score one half of each sequence; 'all' scores both even if the results cover one",
    )
    parser.add_argument(
        "--rules",
        choices=RULES,
        type=lambda text: {name.lower(): name for name in RULES}.get(text.lower(), text),
        help="the benchmark whose rules apply (default: those that fit the ground truth)",
    )
    parser.add_argument("--sequences", nargs="+", metavar="NAME", help="score only these")
    parser.add_argument("--json", action="store_true", help="print one JSON object instead")
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="also write a page that shows the errors"
    )


def run(args: argparse.Namespace) -> None:
    """Score each tracker, print the scores and write the report."""
    if args.report:
        _check_report_path(args.report, [args.ground_truth, *args.results])
    trackers = {
        str(results): evaluate(
            args.ground_truth,
            results,
            args.half,
            args.rules,
            args.sequences,
            processes=os.process_cpu_count() or 1,
        )
        for results in args.results
    }
    print(_as_json(trackers) if args.json else _as_text(trackers))
    if args.json:
        for note in dict.fromkeys(note for scores in trackers.values() for note in scores.notes):
            print(f"hipwa: note: {printable(note)}", file=sys.stderr)
    if args.report:
        write_report(args.report, trackers)
        print(f"Wrote {args.report}", file=sys.stderr)


def _check_report_path(report: Path, inputs: list[Path]) -> None:
    # The suffix keeps a slip, such as `--report` before a result file, from overwriting data.
    target = report.resolve()
    if target.suffix.lower() not in (".html", ".htm") or target in map(Path.resolve, inputs):
        raise InputError(f"{report}: the report must be an .html file that is not an input")


def _as_json(trackers: dict[str, Scores]) -> str:
    objects = {name: scores.as_dict() for name, scores in trackers.items()}
    first, *others = objects.values()
    return json.dumps({"results": objects} if others else first, indent=2)


def _as_text(trackers: dict[str, Scores]) -> str:
    first, *others = trackers.values()
    if not others:
        return first.table()
    blocks = [f"== {printable(name)}\n{scores.table()}" for name, scores in trackers.items()]
    for class_name in first.classes:
        rows = [(name, scores.combined(class_name).summary()) for name, scores in trackers.items()]
        blocks.append(format_table(class_name if len(first.classes) > 1 else "results", rows))
    return "\n\n".join(blocks)
