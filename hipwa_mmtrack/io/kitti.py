"""KITTI tracking: its folders, labels and results.

A row is `frame id class truncation occlusion alpha left top right bottom`, seven 3D values and, in
results, a score. Frames count from 0 in the files too.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_checks import check_frames, check_identities
from hipwa_mmtrack.io.box_files import BoxTable
from hipwa_mmtrack.io.images import list_images
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.io.sequences import Sequence
from hipwa_mmtrack.io.text_rows import is_title, read_rows, split_words

# Numbered as in TrackEval. `Person` is someone sitting; `DontCare` is a region left unlabelled.
KITTI_CLASSES = {
    "Car": 1,
    "Van": 2,
    "Truck": 3,
    "Pedestrian": 4,
    "Person": 5,
    "Cyclist": 6,
    "Tram": 7,
    "Misc": 8,
    "DontCare": 9,
}
KITTI_FRAME_RATE = 10.0

_CLASS_NUMBERS = {name.lower(): number for name, number in KITTI_CLASSES.items()}
_CLASS_NUMBERS["person_sitting"] = KITTI_CLASSES["Person"]


@dataclass(frozen=True)
class KittiTable(BoxTable):
    """A `BoxTable` whose classes are `KITTI_CLASSES`. `DontCare` regions have score 0 and id -1.

    Attributes:
        truncation: (N,) from 0, inside the image, to 2, mostly outside it.
        occlusion: (N,) from 0, fully visible, to 2, largely hidden; 3 is unknown.
    """

    truncation: np.ndarray
    occlusion: np.ndarray


def read_kitti(path: Path | str, length: int | None = None) -> KittiTable:
    """Read a label or result file. Frames past `length`, if it is given, are an error."""
    rows = read_rows(path, widths=range(10, 19), converters={2: _class_number})
    values = rows.values
    classes = values[:, 2].astype(int)
    is_object = classes != KITTI_CLASSES["DontCare"]
    check_frames(rows, first=0, length=length)
    check_identities(rows, groups=np.where(is_object, classes, -1))
    return KittiTable(
        frames=values[:, 0].astype(int),
        ids=values[:, 1].astype(int),
        boxes=values[:, 6:10],
        scores=values[:, 17] if values.shape[1] == 18 else is_object.astype(float),
        classes=classes,
        visibility=np.ones(len(values)),
        truncation=values[:, 3].astype(int),
        occlusion=values[:, 4].astype(int),
    ).sorted()


def is_kitti_file(path: Path) -> bool:
    """Whether a box file's first row names a class where MOTChallenge has a number."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        rows = (words for line in file if (words := split_words(line)) and not is_title(line))
        return "".join(next(rows, [])[2:3]).lower() in _CLASS_NUMBERS


def is_kitti_folder(folder: Path | str) -> bool:
    """Whether this is a folder such as KITTI's `training` or `testing`."""
    return any(Path(folder, part).is_dir() for part in ("label_02", "image_02"))


def find_kitti_sequences(folder: Path | str) -> list[Sequence]:
    """Read a folder with `label_02/<name>.txt`, `image_02/<name>/` or both, in order of name."""
    root = Path(folder)
    names = {path.stem for path in root.glob("label_02/[!.]*.txt")}
    names |= {path.name for path in root.glob("image_02/[!.]*") if path.is_dir()}
    if not names:
        raise InputError(f"{root}: no KITTI sequence here (label_02/*.txt or image_02/*/)")
    stated_lengths = _read_sequence_maps(root)
    return [_read_sequence(root, name, stated_lengths.get(name, 0)) for name in sorted(names)]


class KittiResultWriter(ResultWriter):
    """A `ResultWriter` for KITTI's format. `class_names` gives the KITTI class of each label."""

    def __init__(self, path: Path | str, class_names: Iterable[str]) -> None:
        super().__init__(path)
        spellings = {number: name for name, number in KITTI_CLASSES.items()}
        self._class_names = [spellings[_class_number(name)] for name in class_names]

    def _format_row(
        self, frame_index: int, identity: int, box: list[float], score: float, label: int
    ) -> str:
        corners = " ".join(f"{value:.2f}" for value in box)
        # The constants are KITTI's marks for the values that a 2D tracker does not know.
        return (
            f"{frame_index} {identity} {self._class_names[label]} -1 -1 -10 {corners} "
            f"-1 -1 -1 -1000 -1000 -1000 -10 {score:.4f}\n"
        )


def _class_number(name: str) -> int:
    number = _CLASS_NUMBERS.get(name.strip().lower())
    if number is None:
        raise InputError(f"{name[:40]!r} is not a KITTI class ({', '.join(KITTI_CLASSES)})")
    return number


def _read_sequence_maps(root: Path) -> dict[str, int]:
    """The lengths in the development kit's lists, whose rows are `name empty first length`."""
    rows = (
        split_words(line)
        for path in sorted(root.glob("evaluate_tracking.seqmap*"))
        for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    )
    return {row[0]: int(row[3]) for row in rows if len(row) == 4 and row[3].isdecimal()}


def _read_sequence(root: Path, name: str, stated_length: int) -> Sequence:
    labels, image_folder = root / "label_02" / f"{name}.txt", root / "image_02" / name
    images = list_images(image_folder) if image_folder.is_dir() else []
    length = len(images) or stated_length
    guessed = not length and labels.is_file()
    return Sequence(
        name=name,
        root=root,
        length=int(read_kitti(labels).frames.max(initial=-1)) + 1 if guessed else length,
        frame_rate=KITTI_FRAME_RATE,
        size=None,
        image_paths=images,
        ground_truth_path=labels if labels.is_file() else None,
        length_is_guessed=guessed,
    )
