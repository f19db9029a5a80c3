"""Sequence folders as MOTChallenge, DanceTrack and SportsMOT lay them out."""

import configparser
import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_files import count_frames
from hipwa_mmtrack.io.images import list_images
from hipwa_mmtrack.io.limits import MAX_FRAME_NUMBER, MAX_FRAME_RATE, MAX_IMAGE_SIDE

Half = Literal["train", "val"] | None


@dataclass(frozen=True)
class Sequence:
    """One sequence of a data set.

    Attributes:
        name: what its result file is called.
        root: its folder.
        length: the number of frames.
        frame_rate: frames per second, if stated.
        size: (width, height) in pixels, if stated.
        image_paths: one per frame, or none at all.
        ground_truth_path: its labels, if it has any.
        length_is_guessed: whether `length` is only the last frame that a box file mentions.
    """

    name: str
    root: Path
    length: int
    frame_rate: float | None
    size: tuple[int, int] | None
    image_paths: list[Path]
    ground_truth_path: Path | None
    length_is_guessed: bool = False


def is_sequence(folder: Path | str) -> bool:
    """Whether the folder holds any of the parts of a sequence."""
    parts = ("seqinfo.ini", "img1", "gt/gt.txt", "det/*.txt")
    return any(any(Path(folder).glob(part)) for part in parts)


def read_sequence(folder: Path | str) -> Sequence:
    """Describe a sequence folder. `seqinfo.ini`, the frames and the labels are each optional."""
    root = Path(folder)
    if not is_sequence(root):
        raise InputError(f"{root}: not a sequence (a folder with seqinfo.ini, img1, gt or det)")
    info = _SequenceInfo(root / "seqinfo.ini")
    length = int(info.number("seqLength", MAX_FRAME_NUMBER))
    width, height = (int(info.number(key, MAX_IMAGE_SIDE)) for key in ("imWidth", "imHeight"))
    images = _list_frames(root / info.fields.get("imdir", "img1"), length)
    truth = root / "gt" / "gt.txt"
    return Sequence(
        name=folder_name(root),
        root=root,
        length=length or len(images) or _last_frame([truth, *root.glob("det/*.txt")]),
        frame_rate=info.number("frameRate", MAX_FRAME_RATE) or None,
        size=(width, height) if width and height else None,
        image_paths=images,
        ground_truth_path=truth if truth.is_file() else None,
        length_is_guessed=not (length or images),
    )


def find_sequences(folder: Path | str) -> list[Sequence]:
    """Read one sequence, or a folder of them in the order of their names."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    roots = [folder] if is_sequence(folder) else sorted(filter(is_sequence, folder.glob("[!.]*")))
    if not roots:
        raise InputError(f"{folder}: no sequence here (a folder with seqinfo.ini, img1, gt or det)")
    return [read_sequence(root) for root in roots]


def half_range(length: int, half: Half) -> range:
    """The frames, counted from 0, of one half of the field's split, or all of them for None."""
    middle = min(length // 2 + 1, length)
    halves = {None: range(length), "train": range(middle), "val": range(middle, length)}
    if half not in halves:
        raise InputError(f"half is {half!r}; expected 'train', 'val' or None")
    return halves[half]


def folder_name(folder: Path) -> str:
    """The name that the user knows a folder by: `.` is spelled out, and a link keeps its own."""
    return Path(os.path.abspath(folder)).name


class _SequenceInfo:
    """The fields of a `seqinfo.ini`, which may be missing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, UnicodeDecodeError) as error:
            raise InputError(f"{path}: {' '.join(str(error).split())}") from error
        self.fields = {key: text for part in parser.values() for key, text in part.items() if text}

    def number(self, key: str, limit: int) -> float:
        """A field's positive value, or 0 if it is absent."""
        text = self.fields.get(key.lower())
        if text is None:
            return 0
        with suppress(ValueError):
            if 0 < float(text) <= limit:
                return float(text)
        raise InputError(f"{self.path}: {key} is {text!r}; expected above 0 and at most {limit:,}")


def _list_frames(folder: Path, stated_length: int) -> list[Path]:
    images = list_images(folder) if folder.is_dir() else []
    numbered = [path for path in images if path.stem.isdigit()]
    # Among numbered frames, a stray picture such as a thumbnail is not a frame.
    images = numbered if 2 * len(numbered) > len(images) else images
    if images and stated_length and len(images) != stated_length:
        # With a frame missing, every later box would fall on the wrong image.
        raise InputError(
            f"{folder}: {len(images)} images, but seqLength in seqinfo.ini is {stated_length}"
        )
    numbers = [int(path.stem) for path in numbered]
    steps = [after - before for before, after in pairwise(numbers)]
    if not stated_length and len(set(steps)) > 1:
        raise InputError(
            f"{folder}: images are missing after {numbered[steps.index(max(steps))].name}"
        )
    return images


def _last_frame(box_files: list[Path]) -> int:
    last = 0
    for path in box_files:
        # A faulty file is reported by whatever uses it, and should not block the others.
        with suppress(InputError):
            last = max(last, count_frames(path))
    return last
