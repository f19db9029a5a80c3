"""`hipwa demo`."""

import argparse
from importlib.resources import files

from hipwa_mmtrack.cli import track


def add_arguments(parser: argparse.ArgumentParser) -> None:
    track.add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    parser = argparse.ArgumentParser()
    track.add_arguments(parser)
    clip = files("hipwa_mmtrack") / "assets" / "demo.mp4"
    return track.run(parser.parse_args([str(clip)], namespace=args))
