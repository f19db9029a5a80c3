"""The checks that every box format shares. In all of them, rows start with frame and identity."""

import numpy as np

from hipwa_mmtrack.io.limits import MAX_BOXES_PER_FRAME, MAX_FRAME_NUMBER
from hipwa_mmtrack.io.text_rows import Rows


def is_whole(values: np.ndarray) -> np.ndarray:
    """Which floats hold an integer exactly."""
    return (values == np.round(values)) & (np.abs(values) < 2**53)


def check_frames(rows: Rows, first: int, length: int | None) -> None:
    """Check column 1 of a format whose frames count from `first`, in a sequence of `length`."""
    frames = rows.values[:, 0]
    rows.refuse(frames > MAX_FRAME_NUMBER, f"frame {{0}} is past the limit of {MAX_FRAME_NUMBER:,}")
    rows.refuse(~is_whole(frames), "frame {0} is not a whole number")
    shift = first - frames.min(initial=first)
    rows.refuse(
        frames < first, f"frame {{0}}, but frames count from {first}; add {shift:g} to column 1"
    )
    if length is not None:
        rows.refuse(
            frames >= first + length, f"frame {{0}}, but the sequence has only {length} frames"
        )
    _, groups, counts = np.unique(frames, return_inverse=True, return_counts=True)
    rows.refuse(
        counts[groups] > MAX_BOXES_PER_FRAME,
        f"frame {{0}} has more than the limit of {MAX_BOXES_PER_FRAME:,} boxes",
    )
    rows.refuse(~is_whole(rows.values[:, 1]), "identity {1} is not a whole number")


def check_identities(rows: Rows, groups: np.ndarray | None = None) -> None:
    """Check that no identity is negative, or twice in a frame.

    Args:
        rows: the file.
        groups: (N,) for formats that number each class apart, the class. Rows at -1 are exempt.
    """
    frames, ids = rows.values[:, :2].T
    groups = np.zeros(len(ids)) if groups is None else groups
    rows.refuse((ids < 0) & (groups >= 0), "identity {1} is negative; are these detections?")
    keys = np.stack([frames, ids, groups])
    order = np.lexsort(keys)
    repeated = np.zeros(len(ids), dtype=bool)
    repeated[order[1:]] = (np.diff(keys[:, order]) == 0).all(axis=0)
    rows.refuse(repeated & (groups >= 0), "identity {1} is in frame {0} twice")
