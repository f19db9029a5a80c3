"""An output may replace an earlier output of ours, and nothing else."""

import re
from collections.abc import Iterable
from pathlib import Path

import av

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.video_writer import SIGNATURE

_OUR_ROW = re.compile(rb"\d+,\d+,(-?\d+\.\d\d,){4}\d\.\d{4},-1,-1,\d+\n")
_OUR_DETECTION = re.compile(rb"\d+,-1,(-?\d+\.\d\d,){4}\d\.\d{4},\d+\n")


def refuse_to_replace_inputs(outputs: Iterable[Path], inputs: Iterable[Path | str]) -> None:
    inputs = [path for path in inputs if Path(path).exists()]
    for output in outputs:
        if output.exists() and any(map(output.samefile, inputs)):
            raise InputError(f"{output} is an input, and would be overwritten: write elsewhere")


def refuse_to_replace_others_files(outputs: Iterable[Path]) -> None:
    """Outputs are result files, MP4 videos, and detection files in a folder of that name."""
    for output in outputs:
        if output.is_file() and output.stat().st_size and not _is_ours(output):
            raise InputError(f"{output} is not ours, and would be overwritten: write elsewhere")


def _is_ours(path: Path) -> bool:
    if path.suffix == ".txt":
        with path.open("rb") as file:
            row = file.readline(200)
        saved = path.parent.name == "detections" and _OUR_DETECTION.fullmatch(row)
        return bool(saved or _OUR_ROW.fullmatch(row))
    try:
        with av.open(str(path.absolute())) as video:
            return video.metadata.get("comment") == SIGNATURE
    except av.FFmpegError:
        return False
