"""`python -m hipwa_mmtrack.run SCRIPT [ARGUMENT...]`: run a host's script without compiled mmcv.

Such a script imports `mmcv.ops` before it reads a config, which is too late for `custom_imports`.
"""

import argparse
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack.compat.config_packages import MMDET_FILES


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m hipwa_mmtrack.run")
    parser.add_argument("script", help="a file, or one of mmdet's own, as mmdet::tools/train.py")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args(argv)
    script = Path(args.script)
    if args.script.startswith("mmdet::"):
        script = MMDET_FILES / args.script.removeprefix("mmdet::")
    if not script.is_file():
        parser.error(f"{args.script}: no such script")
    sys.argv = [str(script), *args.arguments]
    sys.path.insert(0, str(script.resolve().parent))  # as `python SCRIPT` does
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
