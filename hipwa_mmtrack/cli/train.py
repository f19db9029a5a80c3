"""`hipwa train` and tools/train.py."""

import argparse

from hipwa_mmtrack.cli.config_arguments import add_runner_arguments, runner_config
lazy from hipwa_mmtrack.engine.training import train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runner_arguments(parser)
    parser.add_argument(
        "--resume",
        nargs="?",
        const="auto",
        metavar="CHECKPOINT",
        help="go on from this checkpoint, or from the last one in the work folder",
    )
    parser.add_argument("--amp", action="store_true", help="train in mixed precision")


def run(args: argparse.Namespace) -> None:
    train(runner_config(args), args.resume, args.amp)
