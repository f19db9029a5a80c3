"""Find and read the ground truth that a path stands for."""

from dataclasses import dataclass, replace
from pathlib import Path

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_files import BoxTable, read_ground_truth
from hipwa_mmtrack.io.kitti import (
    KittiTable,
    find_kitti_sequences,
    is_kitti_file,
    is_kitti_folder,
    read_kitti,
)
from hipwa_mmtrack.io.sequences import (
    Sequence,
    find_sequences,
    folder_name,
    is_sequence,
    read_sequence,
)


@dataclass(frozen=True)
class GroundTruth:
    """A sequence, and every row of its label file."""

    sequence: Sequence
    path: Path
    table: BoxTable

    @property
    def is_kitti(self) -> bool:
        return isinstance(self.table, KittiTable)

    def frame_number(self, frame_index: int) -> int:
        """A frame's number as the user's files have it, for messages."""
        return int(frame_index) + (0 if self.is_kitti else 1)


def load_ground_truth(path: Path, names: list[str] | None = None) -> list[GroundTruth]:
    """Read one sequence or label file, or a folder of either. `names` picks among them."""
    sequences = _find(path)
    if names is not None:
        if unknown := sorted(set(names) - {sequence.name for sequence in sequences}):
            raise InputError(f"{path}: no sequence is named {', '.join(unknown)}")
        sequences = [sequence for sequence in sequences if sequence.name in names]
    if not sequences:
        raise InputError(f"{path}: no sequence to score")
    paths = [_label_path(sequence) for sequence in sequences]
    # Decided for all together, because an empty file does not show its format.
    read = read_kitti if any(map(is_kitti_file, paths)) else read_ground_truth
    truths = []
    for sequence, labels in zip(sequences, paths, strict=True):
        table = read(labels, None if sequence.length_is_guessed else sequence.length)
        length = max(sequence.length, int(table.frames.max(initial=-1)) + 1)
        truths.append(GroundTruth(replace(sequence, length=length), labels, table))
    return truths


def _find(path: Path) -> list[Sequence]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file():
        return [_sequence_of_file(path.absolute())]
    for folder in (path, path / "training"):
        if is_kitti_folder(folder):
            return find_kitti_sequences(folder)
    if folder_name(path) == "label_02":
        return find_kitti_sequences(path / "..")
    files = sorted(path.glob("[!.]*.txt"))
    if files and not any(map(is_sequence, [path, *path.iterdir()])):
        return [_sequence_of_file(file.absolute()) for file in files]
    return find_sequences(path)


def _sequence_of_file(path: Path) -> Sequence:
    """The sequence that a label file lies in, which knows its length and frames; or a bare one."""
    root, name = path.parent.parent, path.stem
    if path.parent.name == "label_02" and path.suffix == ".txt":
        for sequence in find_kitti_sequences(root):
            if sequence.name == name:
                return sequence
    if path.parent.name == "gt" and path.name == "gt.txt":
        return read_sequence(root)
    if path.parent.name == "gt" and name.startswith("gt"):
        # Such as ByteTrack's gt_val_half.txt, whose frame numbers are not the sequence's.
        name = folder_name(root)
    return Sequence(name, path.parent, 0, None, None, [], path, length_is_guessed=True)


def _label_path(sequence: Sequence) -> Path:
    if sequence.ground_truth_path is None:
        raise InputError(f"{sequence.root}: sequence {sequence.name} has no ground truth")
    return sequence.ground_truth_path
