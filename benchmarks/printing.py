"""What the benchmarks print: Markdown tables, the hardware, and their progress."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Short rows are filled with empty cells."""
    lines = [heading, ["---"] * len(heading), *rows]
    filled = ([*line, *[""] * (len(heading) - len(line))] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in filled)


def describe_machine() -> str:
    import torch

    from hipwa_mmtrack.models.inference import fastest_dtype

    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    precision = str(fastest_dtype(torch.device("cpu"))).removeprefix("torch.")
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "numpy", "opencv-python"))
    return (
        f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"convolutions in {precision}; {gpu}; Python {platform.python_version()}, {libraries}."
    )


def progress(message: str) -> None:
    """To stderr, so that stdout is only Markdown."""
    print(message, file=sys.stderr, flush=True)
