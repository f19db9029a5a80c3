"""Lay box tables out as TrackEval takes them: a list with one array per frame."""

from itertools import pairwise

import numpy as np
from trackeval.datasets import Kitti2DBox

from hipwa_mmtrack.io.box_files import BoxTable


class Timesteps:
    """The frames in which either table has a box. The others change no score.

    Attributes:
        frames: (T,) counted from 0.
        overlaps: for each of them, the (true boxes, tracked boxes) IoU.
    """

    def __init__(self, truth: BoxTable, tracks: BoxTable) -> None:
        self.frames = np.union1d(truth.frames, tracks.frames)
        self.overlaps: list[np.ndarray] = [
            Kitti2DBox._calculate_box_ious(true_boxes, tracked_boxes, box_format="x0y0x1y1")
            for true_boxes, tracked_boxes in zip(
                self.split(truth, truth.boxes), self.split(tracks, tracks.boxes), strict=True
            )
        ]

    def __len__(self) -> int:
        return len(self.frames)

    def split(self, table: BoxTable, values: np.ndarray) -> list[np.ndarray]:
        """Cut `values`, which has a row for each box of `table`, into one array per frame."""
        starts = table.frames.searchsorted(self.frames).tolist()
        return [values[start:stop] for start, stop in pairwise([*starts, len(table)])]
