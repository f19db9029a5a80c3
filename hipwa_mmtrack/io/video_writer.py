"""Write H.264 video that plays in a browser."""

from fractions import Fraction
from pathlib import Path
from types import TracebackType

import av
import cv2
import numpy as np

from hipwa_mmtrack.io.atomic import PartialFile

SIGNATURE = "Tracked by hipwa_mmtrack"
_TICKS_PER_SECOND = 90_000
_ENCODER_OPTIONS = {
    "preset": "superfast",
    # The encoder holds no frame back, so the file has every frame written so far.
    "tune": "zerolatency",
    # What OpenCV's conversion gives. Without the tags, players assume BT.709 for HD sizes.
    "colorspace": "smpte170m",
    "color_range": "tv",
    "color_primaries": "bt709",
    "color_trc": "bt709",
}


class VideoWriter:
    """Stream frames to an MP4 file, as a context manager.

    The video has the first frame's size, rounded up to even numbers, and starts at its timestamp.
    It takes its name as `PartialFile` says. With no frames, nothing is written.
    """

    def __init__(self, path: Path | str, frame_rate: float) -> None:
        self._output = PartialFile(path)
        self.path = self._output.path
        self._frame_rate = Fraction(frame_rate).limit_denominator(_TICKS_PER_SECOND)
        self._container: av.container.OutputContainer | None = None
        self._write_error: Exception | None = None
        self._last_tick = -1

    def __enter__(self) -> VideoWriter:
        return self

    def write(self, image: np.ndarray, timestamp: float) -> None:
        """Add an (H, W, 3) uint8 BGR image, to be shown from `timestamp`, in seconds."""
        try:
            container = self._container or self._start(image, timestamp)
            stream = container.streams.video[0]
            image = _fit(image, stream.codec_context.width, stream.codec_context.height)
            planes: np.ndarray = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
            frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
            tick = round((timestamp - self._first_timestamp) * _TICKS_PER_SECOND)
            # MP4 refuses two frames at one instant.
            frame.pts = tick = max(tick, self._last_tick + 1)
            for packet in stream.encode(frame):
                # Only the last frame's duration is kept: the others end where the next begins.
                packet.duration = round(_TICKS_PER_SECOND / self._frame_rate)
                container.mux(packet)
            self._last_tick = tick
        except Exception as error:
            self._write_error = error
            raise

    def _start(self, image: np.ndarray, timestamp: float) -> av.container.OutputContainer:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._first_timestamp = timestamp
        # An absolute path, or FFmpeg would take a name with a colon for a URL.
        path = str(self._output.partial_path.absolute())
        self._container = av.open(path, "w", "mp4", container_options={"movflags": "faststart"})
        self._container.metadata["comment"] = SIGNATURE
        stream = self._container.add_stream("libx264", self._frame_rate, dict(_ENCODER_OPTIONS))
        encoder = stream.codec_context
        encoder.height, encoder.width = (side + side % 2 for side in image.shape[:2])
        encoder.pix_fmt = "yuv420p"
        encoder.time_base = Fraction(1, _TICKS_PER_SECOND)
        return self._container

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self._container is None:
            return
        self._container.close()
        if self._last_tick >= 0:
            self._output.finish(self._write_error or error)


def _fit(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Bring an image to the video's size without distorting it."""
    spare_rows, spare_columns = height - image.shape[0], width - image.shape[1]
    if spare_rows == spare_columns == 0:
        return image
    if spare_rows in (0, 1) and spare_columns in (0, 1):
        return cv2.copyMakeBorder(image, 0, spare_rows, 0, spare_columns, cv2.BORDER_REPLICATE)
    scale = min(height / image.shape[0], width / image.shape[1])
    rows, columns = (max(1, round(side * scale)) for side in image.shape[:2])
    top, left = (height - rows) // 2, (width - columns) // 2
    fitted = np.zeros((height, width, 3), np.uint8)
    fitted[top : top + rows, left : left + columns] = cv2.resize(
        image, (columns, rows), interpolation=cv2.INTER_AREA
    )
    return fitted
