"""`hipwa export`."""

import argparse
from pathlib import Path

from hipwa_mmtrack.errors import InputError
lazy from hipwa_mmtrack.weights.files import read_weights, write_weights


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, help="a checkpoint from training")
    parser.add_argument("output", type=Path, help="the .safetensors file to write")
    parser.add_argument(
        "--parts", nargs="+", metavar="PART", help="keep only these, as in: detector"
    )
    parser.add_argument("--fp16", action="store_true", help="store matrices in half precision")


def run(args: argparse.Namespace) -> None:
    if args.output.suffix != ".safetensors":
        raise InputError(f"{args.output}: the output's name must end in .safetensors")
    state = read_weights(args.checkpoint)
    if args.output.exists() and args.output.samefile(args.checkpoint):
        raise InputError(f"{args.output} is the input, and would be overwritten")
    held = sorted({key.partition(".")[0] for key in state})
    if missing := sorted(set(args.parts or ()) - set(held)):
        raise InputError(f"{args.checkpoint} has no {', '.join(missing)}, only {', '.join(held)}")
    parts = args.parts or held
    state = {key: value for key, value in state.items() if key.partition(".")[0] in parts}
    args.output.parent.mkdir(parents=True, exist_ok=True)
    write_weights(state, args.output, args.fp16)
    print(f"Wrote {', '.join(parts)} to {args.output}")
