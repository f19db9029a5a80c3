"""Read MOTChallenge box files: `frame, id, left, top, width, height, score, class, visibility`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_checks import check_frames, check_identities, is_whole
from hipwa_mmtrack.io.text_rows import Rows, read_rows

# The column where each usual header name belongs. Corners belong nowhere.
_HEADER_COLUMNS = {
    r"frame(id|no|number|index|idx)?": 0,
    r"(track|object|target)?id|identity": 1,
    r"(bb|bbox)?(left|x|x1|xmin)": 2,
    r"(bb|bbox)?(top|y|y1|ymin)": 3,
    r"(bb|bbox)?(w|width)": 4,
    r"(bb|bbox)?(h|height)": 5,
    r"score|conf|confidence": 6,
    r"(bb|bbox)?(right|bottom|[xy]2|[xy]max|c[xy]|[xy]c(enter|entre)?)": None,
}


@dataclass(frozen=True)
class BoxTable:
    """The boxes of one sequence, sorted by frame. Within a frame they keep the file's order.

    Attributes:
        frames: (N,) counted from 0.
        ids: (N,) identities; usually -1 for detections.
        boxes: (N, 4) xyxy in pixels.
        scores: (N,) 1 if the file has none. In ground truth, 1 to score the box and 0 to ignore it.
        classes: (N,) the file's class, or -1 if it has none.
        visibility: (N,) the visible share of the box; 1 if the file does not say.
    """

    frames: np.ndarray
    ids: np.ndarray
    boxes: np.ndarray
    scores: np.ndarray
    classes: np.ndarray
    visibility: np.ndarray

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    def at(self, frame_index: int) -> Self:
        """The boxes of one frame, counted from 0."""
        start, stop = self.frames.searchsorted([frame_index, frame_index + 1])
        return self[start:stop]

    def sorted(self) -> Self:
        """The same boxes in the order of their frames, which `at` relies on."""
        return self[np.argsort(self.frames, kind="stable")]


def read_ground_truth(path: Path | str, length: int | None = None) -> BoxTable:
    """Read labels. Frames past `length`, if it is given, are an error."""
    rows = _read_rows(path, length)
    check_identities(rows)
    _check_sizes(rows)
    flags = _scores(rows)
    rows.refuse(~is_whole(flags), "column 7 is {6}; in ground truth it is 1, or 0 to ignore a box")
    return _to_table(rows, (flags != 0).astype(float))


def read_detections(path: Path | str, length: int | None = None) -> BoxTable:
    """Read a detector's boxes. Frames past `length`, if it is given, are an error."""
    rows = _read_rows(path, length)
    _check_sizes(rows)
    scores = _scores(rows)
    rows.refuse(
        (scores < 0) | (scores > 1),
        "score {6} is not between 0 and 1; rescale column 7 to probabilities, "
        "or remove it and what follows to trust every box",
    )
    return _to_table(rows, scores)


def read_results(path: Path | str, length: int | None = None) -> BoxTable:
    """Read a tracker's boxes. Frames past `length`, if it is given, are an error.

    Negative sizes pass: published results have them, and benchmarks count them as false boxes.
    """
    rows = _read_rows(path, length)
    check_identities(rows)
    return _to_table(rows, _scores(rows))


def count_frames(path: Path | str) -> int:
    """The number of frames up to the last one that a box file of any kind mentions."""
    return int(_read_rows(path, None).values[:, 0].max(initial=0))


def _read_rows(path: Path | str, length: int | None) -> Rows:
    rows = read_rows(path, widths=range(6, 11))
    _check_header(rows)
    check_frames(rows, first=1, length=length)
    return rows


def _check_header(rows: Rows) -> None:
    """Columns are read by position, so refuse a header that says they are in another order."""
    if len(rows.header) != rows.values.shape[1]:
        return
    for column, name in enumerate(rows.header[:7]):
        for pattern, expected in _HEADER_COLUMNS.items():
            if column != expected and re.fullmatch(pattern, re.sub(r"[\W_]", "", name)):
                raise InputError(
                    f"{rows.path}, line {rows.header_line}: column {column + 1} is {name!r}; "
                    "the columns must be frame, id, left, top, width, height, score"
                )


def _check_sizes(rows: Rows) -> None:
    rows.refuse(rows.values[:, 4:6].min(axis=1) < 0, "the box has a negative size, {4} by {5}")


def _scores(rows: Rows) -> np.ndarray:
    return rows.values[:, 6] if rows.values.shape[1] > 6 else np.ones(len(rows.values))


def _to_table(rows: Rows, scores: np.ndarray) -> BoxTable:
    values = rows.values
    count, width = values.shape
    classes, visibility = np.full(count, -1), np.ones(count)
    # In MOT15's ten columns, the last three are world coordinates or -1.
    eighth = values[:, 7:8]
    if (
        width > 7
        and is_whole(eighth).all()
        and (width < 10 or ((eighth >= 0).all() and eighth.any()))
    ):
        classes = values[:, 7].astype(int)
        if width > 8:
            visibility = np.where(values[:, 8] < 0, 1, values[:, 8])
    return BoxTable(
        frames=values[:, 0].astype(int) - 1,
        ids=values[:, 1].astype(int),
        boxes=np.hstack([values[:, 2:4], values[:, 2:4] + values[:, 4:6]]),
        scores=scores,
        classes=classes,
        visibility=visibility,
    ).sorted()
