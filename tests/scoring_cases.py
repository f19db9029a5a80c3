"""Small box files whose scores can be worked out by hand."""

from collections.abc import Iterable
from pathlib import Path


def walker(frames: Iterable[int], identity: int, left: int = 0, tail: str = "1,1,1") -> list[str]:
    """Rows of a 20 by 40 box that stands still. `tail` is columns 7 onwards."""
    return [f"{frame},{identity},{left},10,20,40,{tail}" for frame in frames]


def write_rows(path: Path, rows: Iterable[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")
    return path


def write_sequence(folder: Path, rows: Iterable[str], length: int) -> Path:
    write_rows(folder / "gt" / "gt.txt", rows)
    write_rows(folder / "seqinfo.ini", ["[Sequence]", f"seqLength={length}"])
    return folder


def kitti_row(frame: int, identity: int, name: str, left: int, truncation: int = 0) -> str:
    """A KITTI label with a 50 by 50 box."""
    return f"{frame} {identity} {name} {truncation} 0 -10 {left} 0 {left + 50} 50 1 1 1 0 0 0 0"
