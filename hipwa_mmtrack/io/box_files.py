"""Read MOTChallenge box files: `frame, id, left, top, width, height[, score, class, visibility]`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hipwa_mmtrack.errors import InputError


@dataclass(frozen=True)
class BoxTable:
    """The boxes of one sequence, sorted by frame."""

    frames: np.ndarray
    ids: np.ndarray
    boxes: np.ndarray
    scores: np.ndarray
    classes: np.ndarray
    visibility: np.ndarray

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: np.ndarray | slice) -> "BoxTable":
        return BoxTable(**{name: column[rows] for name, column in vars(self).items()})

    def at(self, frame_index: int) -> "BoxTable":
        """The boxes of one frame, counted from 0."""
        start, stop = self.frames.searchsorted([frame_index, frame_index + 1])
        return self[start:stop]


def read_ground_truth(path: Path | str) -> BoxTable:
    return _read(path)


def read_results(path: Path | str) -> BoxTable:
    return _read(path)


def read_detections(path: Path | str) -> BoxTable:
    table = _read(path)
    if ((table.scores < 0) | (table.scores > 1)).any():
        raise InputError(f"{path}: scores are not between 0 and 1; rescale column 7")
    return table


def _read(path: Path | str) -> BoxTable:
    lines = Path(path).read_text().split("\n")
    rows = np.loadtxt(lines, delimiter=",", ndmin=2) if any(lines) else np.empty((0, 6))
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    count, width = rows.shape
    return BoxTable(
        frames=rows[:, 0].astype(int) - 1,
        ids=rows[:, 1].astype(int),
        boxes=np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]),
        scores=rows[:, 6] if width > 6 else np.ones(count),
        classes=rows[:, 7].astype(int) if width in (8, 9) else np.full(count, -1),
        visibility=rows[:, 8] if width == 9 else np.ones(count),
    )
