"""Sequence folders as MOTChallenge, DanceTrack and SportsMOT lay them out."""

import configparser
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_files import read_ground_truth
from hipwa_mmtrack.io.images import list_images

Half = Literal["train", "val"] | None


@dataclass(frozen=True)
class Sequence:
    """One sequence folder."""

    name: str
    root: Path
    length: int
    frame_rate: float | None
    size: tuple[int, int] | None
    image_paths: list[Path]
    ground_truth_path: Path | None


def is_sequence(folder: Path | str) -> bool:
    """Whether the folder holds any of the parts of a sequence."""
    return any(Path(folder, part).exists() for part in ("seqinfo.ini", "img1", "gt/gt.txt", "det"))


def read_sequence(folder: Path | str) -> Sequence:
    root = Path(folder)
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(root / "seqinfo.ini", encoding="utf-8-sig")
    info = dict(parser["Sequence"]) if parser.has_section("Sequence") else {}
    image_folder = root / info.get("imdir", "img1")
    images = list_images(image_folder) if image_folder.is_dir() else []
    truth = root / "gt" / "gt.txt"
    length = int(info.get("seqlength", len(images)))
    if not length and truth.is_file():
        length = int(read_ground_truth(truth).frames.max(initial=-1)) + 1
    return Sequence(
        name=Path(os.path.abspath(root)).name,
        root=root,
        length=length,
        frame_rate=float(info["framerate"]) if "framerate" in info else None,
        size=(int(info["imwidth"]), int(info["imheight"])) if "imwidth" in info else None,
        image_paths=images,
        ground_truth_path=truth if truth.is_file() else None,
    )


def find_sequences(folder: Path | str) -> list[Sequence]:
    """Read one sequence, or a folder of them in the order of their names."""
    folder = Path(folder)
    roots = [folder] if is_sequence(folder) else sorted(filter(is_sequence, folder.glob("*")))
    if not roots:
        raise InputError(f"{folder}: no sequence here (a folder with seqinfo.ini, img1, gt or det)")
    return [read_sequence(root) for root in roots]


def half_range(length: int, half: Half) -> range:
    """The frames, counted from 0, of one half of the field's split, or all of them for None."""
    middle = min(length // 2 + 1, length)
    return {None: range(length), "train": range(middle), "val": range(middle, length)}[half]
