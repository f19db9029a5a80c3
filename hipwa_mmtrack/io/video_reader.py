"""Decode video files and streams."""

from collections.abc import Callable, Iterator
from functools import partial

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.images import check_image_size

DEFAULT_FRAME_RATE = 30.0
STREAM_TIMEOUT_SECONDS = 10.0

# A frame's time in seconds, and a function that gives its image: skipped frames never pay for it.
LazyFrame = tuple[float, Callable[[], np.ndarray]]


class VideoReader:
    """One pass over a video.

    Args:
        location: an absolute path or a URL.
        label: what messages call the video.
        live: whether it is a stream, which may fall silent, and where lost packets are normal.

    Attributes:
        frame_rate: the average, in frames per second.
        length: the number of frames that the header states, if it does.
    """

    def __init__(self, location: str, label: str, live: bool = False) -> None:
        self._label = label
        self._live = live
        try:
            self._container = av.open(location, timeout=STREAM_TIMEOUT_SECONDS if live else None)
        except av.FFmpegError as error:
            # Not chained, here or below: FFmpeg's error repeats the URL, password and all.
            raise InputError(f"{label}: cannot be opened as a video ({_cause(error)})") from None
        self._format = self._container.format.name.split(",")[0]
        stream = self._container.streams.best("video")
        # FFmpeg offers to play a text file as a video of a terminal.
        if not isinstance(stream, av.VideoStream) or self._format == "tty":
            raise InputError(f"{label}: there is no video in it")
        if stream.codec_context is None:
            raise InputError(f"{label}: there is no decoder for its video")
        self._stream = stream
        check_image_size(stream.codec_context.width, stream.codec_context.height, label)
        # Without a frame count, the average can be a demuxer's default.
        rate = stream.average_rate if stream.frames else stream.guessed_rate
        self.frame_rate = float(rate or DEFAULT_FRAME_RATE)
        self.length = stream.frames or None
        self._reformatter = VideoReformatter()
        self._display_matrix: np.ndarray | None = None

    def close(self) -> None:
        self._container.close()

    def read(self, pixels: bool = True) -> Iterator[LazyFrame]:
        """Yield every frame that can be decoded, then raise `InputError` if some could not.

        Times start at 0 and always rise. With `pixels` off, the images are not fit to be used.
        Frames are decoded even then, because packets and frames are not always one to one.
        """
        decoder = self._stream.codec_context
        # A thread per frame is faster, but delays each frame.
        decoder.thread_type = "SLICE" if self._live else "AUTO"
        if not pixels:
            decoder.options = {"skip_loop_filter": "all", "skip_idct": "all"}
        timestamp, offset = -1 / self.frame_rate, None
        try:
            for frame in self._decode():
                # AVI stores only the times of decoding.
                tick = frame.dts if self._format == "avi" else frame.pts
                stated = None if tick is None else self._seconds(tick)
                if stated is not None and offset is not None and stated + offset > timestamp:
                    timestamp = stated + offset
                else:  # The first frame, one with no time, or a clock that was set back.
                    timestamp += 1 / self.frame_rate
                    offset = offset if stated is None else timestamp - stated
                yield timestamp, partial(self._to_image, frame)
        finally:
            self.close()

    def _decode(self) -> Iterator[av.VideoFrame]:
        count, reached = 0, 0.0
        fault = None
        try:
            # Where the video states no duration of its own, the file's may be that of its sound.
            streams = [self._stream] if self._stream.duration else []
            for packet in self._container.demux(*streams):
                if packet.pts is not None and packet.time_base:
                    end = (packet.pts + (packet.duration or 0)) * packet.time_base
                    reached = max(reached, float(end))
                if packet.stream_index != self._stream.index or not packet.size:
                    continue
                frames = None if packet.is_corrupt else self._decode_packet(packet)
                # A recording may begin between key frames, where nothing can be decoded yet.
                if frames is None and count and not self._live:
                    fault = fault or f"damaged or cut short near frame {count + 1}"
                for frame in frames or ():
                    count += 1
                    yield frame
        except av.FFmpegError as error:
            fault = _cause(error)
        for frame in self._decode_packet(None) or ():
            count += 1
            yield frame
        stated = self._stated_duration()
        # The margin allows for muxers that round, or leave out the last frame's duration.
        if reached < stated - 0.05 - 1.5 / self.frame_rate:
            fault = f"cut short at {reached:.1f} s of {stated:.1f} s"
        if not count:
            raise InputError(f"{self._label}: {fault or 'no frame could be decoded'}")
        if fault:
            raise InputError(f"{self._label}: {fault}; stopped after frame {count}")

    def _decode_packet(self, packet: av.Packet | None) -> list[av.VideoFrame] | None:
        """Give the frames that a packet completes, or None if it is damaged. None drains."""
        try:
            return self._stream.codec_context.decode(packet)
        except av.FFmpegError:
            return None

    def _stated_duration(self) -> float:
        """The seconds that the header promises. Other formats' durations are estimates."""
        if self._format == "avi":
            return self._seconds(self._stream.frames)
        if self._format not in ("mov", "matroska", "flv"):
            return 0.0
        if self._stream.duration:
            return self._seconds(self._stream.duration)
        return (self._container.duration or 0) / av.time_base

    def _seconds(self, ticks: int) -> float:
        return float(ticks * (self._stream.time_base or 0))

    def _to_image(self, frame: av.VideoFrame) -> np.ndarray:
        check_image_size(frame.width, frame.height, self._label)
        if self._display_matrix is None:
            matrix = frame.side_data.get("DISPLAYMATRIX")
            self._display_matrix = (
                np.eye(3)
                if matrix is None
                else np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)
            )
        image = self._reformatter.reformat(frame, format="bgr24").to_ndarray()
        return _turn_upright(image, self._display_matrix)


def _turn_upright(image: np.ndarray, display_matrix: np.ndarray) -> np.ndarray:
    """Apply the quarter turns and mirroring of a matrix that maps (x, y, 1) rows to the screen."""
    axes = display_matrix[:2, :2]
    if abs(axes[0, 1]) > abs(axes[0, 0]):
        image, axes = cv2.transpose(image), axes[::-1]
    if axes[0, 0] < 0:
        image = cv2.flip(image, 1)
    if axes[1, 1] < 0:
        image = cv2.flip(image, 0)
    return np.ascontiguousarray(image)


def _cause(error: av.FFmpegError) -> str:
    # PyAV enforces its timeout by asking FFmpeg to exit.
    if isinstance(error, av.error.ExitError):
        return f"no data for {STREAM_TIMEOUT_SECONDS:g} s"
    return str(error.strerror)
