"""Write tracks or detections as a MOTChallenge file, one frame at a time."""

from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np

from hipwa_mmtrack.io.atomic import PartialFile
from hipwa_mmtrack.tracks import Tracks


class ResultWriter:
    """Stream rows of `frame, id, left, top, width, height, score, -1, -1, label` to a file.

    The label goes last because TrackEval refuses a class above 1 in column 8.

    The file takes its name as `PartialFile` says. A failure before the first frame leaves nothing.
    """

    def __init__(self, path: Path | str) -> None:
        self._output = PartialFile(path)
        self.path = self._output.path
        self._started = False

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self._output.partial_path.open("wb")
        return self

    def write(self, frame_index: int, tracks: Tracks) -> None:
        """Add the tracks of one frame, counted from 0."""
        rows = "".join(
            self._format_row(frame_index, *track)
            for track in zip(
                tracks.ids.tolist(),
                tracks.boxes.tolist(),
                tracks.scores.tolist(),
                tracks.labels.tolist(),
                strict=True,
            )
        )
        self._started = True
        # One call per frame, so that an interrupt cannot fall between a frame's rows.
        self._file.write(rows.encode())
        self._file.flush()

    def _format_row(
        self, frame_index: int, identity: int, box: list[float], score: float, label: int
    ) -> str:
        return f"{frame_index + 1},{identity},{_format_box(box)},{score:.4f},-1,-1,{label}\n"

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            # After a failed write, this tries the same rows again and meets the same error.
            self._file.close()
        except OSError as failure:
            raise OSError(failure.errno, failure.strerror, str(self.path)) from failure
        if error is not None and not self._started:
            self._output.partial_path.unlink()
        else:
            self._output.finish(error)


class DetectionWriter(ResultWriter):
    """Rows of `frame, -1, left, top, width, height, score, label`, as `--detections` reads them."""

    def write_detections(self, frame_index: int, detections: np.ndarray) -> None:
        """Add a frame's (N, 6) xyxy, score and label."""
        rows, labels = np.arange(len(detections)), detections[:, 5].astype(int)
        self.write(frame_index, Tracks(rows, detections[:, :4], detections[:, 4], labels, rows))

    def _format_row(
        self, frame_index: int, identity: int, box: list[float], score: float, label: int
    ) -> str:
        return f"{frame_index + 1},-1,{_format_box(box)},{score:.4f},{label}\n"


def _format_box(box: list[float]) -> str:
    left, top, right, bottom = box
    return f"{left:.2f},{top:.2f},{right - left:.2f},{bottom - top:.2f}"
