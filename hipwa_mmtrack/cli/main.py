"""The `hipwa` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args)`. Only the chosen one is
imported, so that `hipwa --help` and `hipwa eval` never load torch.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from hipwa_mmtrack import __version__
from hipwa_mmtrack.compat.opencv_libraries import MissingLibraryError, explaining_missing_libraries
from hipwa_mmtrack.errors import InputError

COMMANDS = {
    "demo": "track the people in a packaged clip",
    "track": "track videos, image folders or MOTChallenge sequences",
    "eval": "score result files against ground truth",
    "train": "train a model from a config",
    "test": "run a config's test set and score it",
    "export": "turn a training checkpoint into safetensors",
    "calibrate": "fit a detector's scores to how often its boxes are right",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    try:
        return reporting_errors(lambda: _run(list(sys.argv[1:] if argv is None else argv)))
    except KeyboardInterrupt:
        print("hipwa: interrupted", file=sys.stderr)
        return 130


def reporting_errors(work: Callable[[], int]) -> int:
    """The exit status of some work. A failure that the user can mend gets one line."""
    try:
        with explaining_missing_libraries():
            return work()
    except (InputError, MissingLibraryError, OSError) as error:
        print(f"hipwa: error: {error}", file=sys.stderr)
        return 1


def _run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="hipwa", description="Multi-object tracking with HiPWA.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            command = import_module(f"hipwa_mmtrack.cli.{name}")
            command.add_arguments(subparser)
    args = parser.parse_args(argv)
    return command.run(args) or 0
