"""`hipwa test` and tools/test.py."""

import argparse

from hipwa_mmtrack.cli.allocator import keep_freed_memory
from hipwa_mmtrack.cli.config_arguments import add_runner_arguments, runner_config
lazy from hipwa_mmtrack.engine.testing import test


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runner_arguments(parser)
    parser.add_argument("weights", nargs="?", metavar="CHECKPOINT", help="the same as --checkpoint")
    parser.add_argument("--checkpoint", help="weights that replace the parts that they hold")
    parser.add_argument("--detections", metavar="FILE", help="in each sequence, as det/yolox.txt")
    parser.add_argument(
        "--eval", nargs="+", choices=["track", "bbox"], help="what to score (default: track)"
    )
    parser.add_argument("--format-only", action="store_true", help="write a benchmark submission")
    parser.add_argument("--show-dir", metavar="DIR", help="write a video of each sequence's tracks")


def run(args: argparse.Namespace) -> None:
    cfg = runner_config(args)
    flags = {
        "test_dataloader.dataset.detections": args.detections,
        "test_evaluator.metrics": args.eval,
        "test_evaluator.format_only": args.format_only,
        "test_cfg.show_dir": args.show_dir,
    }
    if cfg.get("test_cfg") is not None:
        cfg.merge_from_dict({key: value for key, value in flags.items() if value})
    keep_freed_memory()
    test(cfg, args.checkpoint or args.weights)
