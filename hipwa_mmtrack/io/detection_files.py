"""The detections that stand in for a detector: finding a source's file, and reading it by frame."""

from collections import Counter
from pathlib import Path

import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_files import read_detections
from hipwa_mmtrack.io.sources import Source


def find_detections(source: Source, name: str | Path | None) -> Path | None:
    """A source's detection file: inside it, at `name` itself, or `<name>/<source>.txt`."""
    if name is None:
        return None
    inside = [source.path / name] if source.path is not None and source.path.is_dir() else []
    for path in (*inside, Path(name), Path(name, f"{source.name}.txt")):
        if path.is_file():
            return path
    raise InputError(f"{source.name}: no detections at {inside[0] if inside else name}")


def refuse_shared_detections(files: list[Path]) -> None:
    """Given each source's file, refuse one that two of them would read."""
    for path, count in Counter(file.resolve() for file in files).items():
        if count > 1:
            raise InputError(
                f"{path} is one file for several sources: give a path inside each sequence, or a "
                "folder with <name>.txt for each"
            )


class DetectionFile:
    """One source's detections."""

    def __init__(self, path: Path, source: Source) -> None:
        self.path, self.source = path, source
        # A video's length is only what its header claims, so `check_end` waits for its end.
        counted = source.path is not None and source.path.is_dir() and not source.length_is_guessed
        table = read_detections(path, source.length if counted else None)
        self._frames = table.frames
        self._rows = np.column_stack([table.boxes, table.scores, table.classes.clip(min=0)])

    def at(self, index: int) -> np.ndarray:
        """(N, 6) xyxy, score and label, for a frame counted from 0."""
        start, stop = self._frames.searchsorted([index, index + 1])
        return self._rows[start:stop]

    def check_start(self, index: int) -> None:
        """Refuse a file that ends before tracking starts, as one of a renumbered half does."""
        if len(self._frames) and self._frames[-1] < index:
            raise InputError(
                f"{self.path} ends at frame {self._frames[-1] + 1}, and tracking starts at "
                f"{index + 1}: number the detections as the whole sequence is numbered"
            )

    def check_end(self, length: int) -> None:
        """Refuse a file that is longer than its source turned out to be."""
        if len(self._frames) and self._frames[-1] >= length:
            raise InputError(
                f"{self.path} goes on to frame {self._frames[-1] + 1}, but {self.source.name} "
                f"has {length}"
            )
