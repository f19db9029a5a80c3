"""Lay box tables out as TrackEval takes them: a list with one array per frame."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from trackeval.datasets import Kitti2DBox

from hipwa_mmtrack.io.box_files import BoxTable

# Up to this size a frame's matrix is kept whole, which is quicker to read.
_MAX_DENSE = 1024


class Overlaps:
    """A list of IoU matrices. Those of a crowd are nearly all zeros, which are not stored."""

    def __init__(self, matrices: Iterable[np.ndarray]) -> None:
        self._kept: list[np.ndarray | tuple[tuple[int, ...], np.ndarray, np.ndarray]] = []
        for matrix in matrices:
            if matrix.size <= _MAX_DENSE:
                self._kept.append(matrix)
            else:
                places = np.flatnonzero(matrix != 0)
                self._kept.append((matrix.shape, places, matrix.take(places)))

    def __getitem__(self, step: int) -> np.ndarray:
        kept = self._kept[step]
        if isinstance(kept, np.ndarray):
            return kept
        shape, places, values = kept
        matrix = np.zeros(shape)
        matrix.put(places, values)
        return matrix

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self._kept)))


class Timesteps:
    """The frames in which either table has a box. The others change no score.

    Attributes:
        frames: (T,) counted from 0.
        overlaps: for each of them, the (true boxes, tracked boxes) IoU.
    """

    def __init__(self, truth: BoxTable, tracks: BoxTable) -> None:
        self.frames = np.union1d(truth.frames, tracks.frames)
        self.overlaps = Overlaps(
            Kitti2DBox._calculate_box_ious(true_boxes, tracked_boxes, box_format="x0y0x1y1")
            for true_boxes, tracked_boxes in zip(
                self.split(truth, truth.boxes), self.split(tracks, tracks.boxes), strict=True
            )
        )

    def __len__(self) -> int:
        return len(self.frames)

    def split(self, table: BoxTable, values: np.ndarray) -> list[np.ndarray]:
        """Cut `values`, which has a row for each box of `table`, into one array per frame."""
        starts = table.frames.searchsorted(self.frames).tolist()
        return [values[start:stop] for start, stop in pairwise([*starts, len(table)])]
