"""Everything that can be tracked, behind one interface."""

import re
import time
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.images import IMAGE_SUFFIXES, list_images, read_image
from hipwa_mmtrack.io.sequences import (
    Half,
    Sequence,
    find_sequences,
    folder_name,
    half_range,
    is_sequence,
)
from hipwa_mmtrack.io.video_reader import DEFAULT_FRAME_RATE, LazyFrame, VideoReader


@dataclass(frozen=True)
class Frame:
    """One frame of a source.

    Attributes:
        index: its place in the whole source, counted from 0.
        timestamp: seconds since the source's first frame. It rises from frame to frame.
        image: (H, W, 3) uint8 BGR, or None where there is none or it was not asked for.
    """

    index: int
    timestamp: float
    image: np.ndarray | None


class Source(ABC):
    """Frames in order.

    Attributes:
        name: what its outputs are called.
        path: its file or folder. A camera or stream has none.
        length: the number of frames, if known. For a video it is what the header states, which
            suits a progress bar but can exceed what is played.
        length_is_guessed: whether `length` is only the last frame that a box file mentions.
        has_images: false for a sequence that has only boxes.
        live: whether frames arrive in real time, with no known end.
    """

    name: str
    path: Path | None = None
    length: int | None = None
    length_is_guessed = False
    has_images = True
    live = False
    _frame_rate: float | None = None

    @property
    def frame_rate(self) -> float:
        """Frames per second, 30 where unknown. Asking a live source connects to it."""
        return self._frame_rate or DEFAULT_FRAME_RATE

    def frames(self, half: Half = None, decode: bool = True) -> Generator[Frame]:
        """Stream all frames, or one half's. With `decode` off they have no images."""
        start, stop = 0, None
        if half:
            if self.live:
                raise InputError(f"{self.name}: a live source has no halves")
            indices = half_range(self._count_frames(), half)
            start, stop = indices.start, indices.stop
        decode = decode and self.has_images
        with closing(self._read(decode)) as frames:
            for index, (timestamp, load) in enumerate(islice(frames, start, stop), start):
                yield Frame(index, timestamp, load() if decode else None)

    def _count_frames(self) -> int:
        return sum(1 for _ in self._read(pixels=False))

    @abstractmethod
    def _read(self, pixels: bool) -> Generator[LazyFrame]:
        """Yield every frame. `pixels` says whether any image will be asked for."""


class _Images(Source):
    length: int

    def __init__(
        self, name: str, path: Path, images: list[Path], length: int, frame_rate: float | None
    ) -> None:
        self.name, self.path, self.length = name, path, length
        self.has_images = bool(images)
        self._images = images
        self._frame_rate = frame_rate

    def _read(self, pixels: bool) -> Generator[LazyFrame]:
        if not self.length:
            raise InputError(f"{self.path}: no images, and no seqinfo.ini that gives a length")
        for index in range(self.length):
            yield index / self.frame_rate, partial(self._load, index)

    def _load(self, index: int) -> np.ndarray:
        return read_image(self._images[index])


class _VideoFile(Source):
    def __init__(self, path: Path) -> None:
        self.name, self.path = path.stem, path
        # An absolute path, or FFmpeg would take a name with a colon for a URL.
        self._open = partial(VideoReader, str(path.absolute()), str(path))
        with closing(self._open()) as reader:
            self._frame_rate, self.length = reader.frame_rate, reader.length

    def _read(self, pixels: bool) -> Generator[LazyFrame]:
        yield from self._open().read(pixels)


class _Stream(Source):
    """It connects once, when first needed, so that it does not pile up frames in a batch."""

    live = True

    def __init__(self, scheme: str, address: str) -> None:
        self._url = f"{scheme}://{address}"
        # Cameras take passwords in the path and the query too, so only the host is ever shown.
        # An @ past the host means that a password may hold a slash, and the host is in doubt.
        match = re.fullmatch(r"(?:[^/?#]*@)?([^/?#@]+)(?:[/?#][^@]*)?", address)
        host = match[1] if match else "stream"
        self._label = f"{scheme}://{host}"
        self.name = re.sub(r"[^\w.]+", "-", host).strip("-.") or "stream"

    @cached_property
    def _reader(self) -> VideoReader:
        return VideoReader(self._url, self._label, live=True)

    @property
    def frame_rate(self) -> float:
        return self._reader.frame_rate

    def _read(self, pixels: bool) -> Generator[LazyFrame]:
        reader = self._reader
        try:
            yield from reader.read(pixels)
        finally:
            del self._reader


class _Camera(Source):
    live = True

    def __init__(self, number: int) -> None:
        self.name = f"camera{number}"
        self._number = number

    @cached_property
    def _capture(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(self._number)
        if not capture.isOpened():
            raise InputError(f"camera {self._number}: not found, or in use")
        return capture

    @property
    def frame_rate(self) -> float:
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        return rate if rate > 0 else DEFAULT_FRAME_RATE

    def _read(self, pixels: bool) -> Generator[LazyFrame]:
        capture, start = self._capture, None
        try:
            for index in count():
                received, image = capture.read()
                if not received:
                    raise InputError(f"camera {self._number}: stopped after frame {index}")
                # The clock, not the index: a camera drops the frames that nobody collects.
                now = time.perf_counter()
                start = now if start is None else start
                yield now - start, partial(np.asarray, image)
        finally:
            capture.release()
            del self._capture


def sequence_source(sequence: Sequence) -> Source:
    """Give a MOTChallenge sequence's frames, which have no images where it has only boxes."""
    source = _Images(
        sequence.name, sequence.root, sequence.image_paths, sequence.length, sequence.frame_rate
    )
    source.length_is_guessed = sequence.length_is_guessed
    return source


def open_sources(spec: str | Path) -> list[Source]:
    """Open a video, an image or a folder of them, one or many sequences, a camera or a URL.

    A number is a camera's, unless a file or folder has that name.
    """
    path = Path(spec)
    # One slash will do, since a URL that went through `Path` has lost the other.
    if url := re.fullmatch(r"([a-zA-Z][a-zA-Z0-9+]+):/+(.*)", str(spec), re.DOTALL):
        return [_Stream(url[1].lower(), url[2])]
    if path.is_dir():
        return _open_folder(path)
    if path.exists():
        is_image = path.suffix.lower() in IMAGE_SUFFIXES
        return [_Images(path.stem, path, [path], 1, None) if is_image else _VideoFile(path)]
    if re.fullmatch(r"[0-9]{1,2}", str(spec)):
        return [_Camera(int(str(spec)))]
    raise InputError(f"{path}: no such file or folder")


def _open_folder(folder: Path) -> list[Source]:
    # A picture that lies beside sequences is a stray file.
    if any(map(is_sequence, [folder, *folder.iterdir()])):
        sources = [sequence_source(sequence) for sequence in find_sequences(folder)]
        # But images beside a `det` or `gt` folder are the frames.
        if not is_sequence(folder) or sources[0].has_images or not list_images(folder):
            return sources
    images = list_images(folder)
    if not images:
        raise InputError(f"{folder}: no images or sequences in this folder")
    return [_Images(folder_name(folder), folder, images, len(images), None)]


def unique_names(sources: list[Source]) -> list[str]:
    """Name each source's outputs, adding `-2`, `-3` and so on where names would collide."""

    def on_disk(name: str) -> str:
        # Some file systems ignore letter case and how accents are composed.
        return unicodedata.normalize("NFC", name).casefold()

    own_names = {on_disk(source.name) for source in sources}
    names: dict[str, str] = {}
    for source in sources:
        name, number = source.name, 1
        while on_disk(name) in names or (number > 1 and on_disk(name) in own_names):
            number += 1
            name = f"{source.name}-{number}"
        names[on_disk(name)] = name
    return list(names.values())
