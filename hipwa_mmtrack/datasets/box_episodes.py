"""Training data for the motion term: stretches of boxes whose identity is known. No frames."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from mmdet.registry import DATASETS
from torch.utils.data import Dataset

from hipwa_mmtrack.datasets.mixture import Mixture
from hipwa_mmtrack.datasets.simulated_detector import (
    BOX,
    FRAME,
    IDENTITY,
    PERSISTENCE,
    jitter_boxes,
    miss_objects,
    simulate_detections,
    warp_scores,
)
from hipwa_mmtrack.datasets.videos import read_objects, select_sequences
from hipwa_mmtrack.datasets.view import log_uniform
from hipwa_mmtrack.geometry import iou
from hipwa_mmtrack.io.box_files import BoxTable, read_detections
from hipwa_mmtrack.io.detection_files import find_detections
from hipwa_mmtrack.io.sequences import Half, half_range
from hipwa_mmtrack.io.sources import sequence_source
from hipwa_mmtrack.io.video_reader import DEFAULT_FRAME_RATE
from hipwa_mmtrack.models.hipwa.losses import UNASSOCIATED
from hipwa_mmtrack.trackers.matching import match
from hipwa_mmtrack.trackers.quality import detection_quality

_MATCH_IOU = 0.45


@dataclass(frozen=True)
class Episode:
    """A stretch of a video.

    Attributes:
        detections: For each frame, (N, 6) xyxy, score and true identity.
        timestamps: The frames' times in seconds.
        truth: The objects themselves, in the form of `detections`.
        images: The BGR frames, if it has any.
    """

    detections: list[np.ndarray]
    timestamps: np.ndarray
    truth: list[np.ndarray]
    images: Iterable[np.ndarray] | None = None


class _BoxVideo(NamedTuple):
    frames: range
    frame_rate: float
    truth: np.ndarray  # rows as in simulated_detector.py
    hidden: np.ndarray  # the share of each true box that cannot be seen
    detections: np.ndarray | None


@DATASETS.register_module()
class BoxVideos:
    """The boxes of a folder of MOTChallenge or KITTI sequences.

    Args:
        half: "train" keeps to the first half of each sequence. None takes all of it.
        include: A pattern for the sequences' names.
        classes: The data set's classes that are tracked.
        detections: A real detector's file in each sequence, such as `det/yolox.txt`; or a folder
            with `<name>.txt` for each, as `hipwa track --save-detections` writes.
        simulated: How often detections are simulated although there are real ones.
        strides: The steps between an episode's frames, to draw from.
        noise: As for `simulate_detections`.
        persistence: Likewise.
        blinded: How often real detections lose the objects that are hidden past a random share.
    """

    def __init__(
        self,
        data_root: str,
        half: Half = None,
        include: str = "*",
        classes: Sequence[int] = (1, 2, 7),
        detections: str | None = None,
        simulated: float = 0.0,
        strides: Sequence[int] = (1, 1, 1, 2, 3, 5),
        noise: tuple[float, float] = (0.008, 0.05),
        persistence: tuple[float, float] = PERSISTENCE,
        blinded: float = 0.0,
    ) -> None:
        self.simulated, self.strides, self.blinded = simulated, strides, blinded
        self.noise, self.persistence = noise, persistence
        self.videos = []
        sequences = select_sequences(data_root, include)
        for sequence, truth in zip(sequences, read_objects(sequences, classes), strict=True):
            frames = half_range(sequence.length, half)
            truth = truth[truth.frames < frames.stop]
            covered = np.concatenate([_covered(truth.at(i)) for i in range(frames.stop)])
            hidden = covered if (truth.visibility == 1).all() else 1 - truth.visibility
            found = None
            if path := find_detections(sequence_source(sequence), detections):
                found = _label(read_detections(path), truth, frames)
            rate = sequence.frame_rate or DEFAULT_FRAME_RATE
            self.videos.append(_BoxVideo(frames, rate, _rows(truth, truth.ids), hidden, found))

    def __len__(self) -> int:
        return sum(len(video.frames) for video in self.videos)

    def draw(self, rng: np.random.Generator, length: int) -> tuple[np.ndarray, ...]:
        """Rows of detections and of objects, with frames numbered from 0, and the frames' times."""
        video = self.videos[rng.integers(len(self.videos))]
        frames = np.array(video.frames)[:: rng.choice([1, -1])]
        stride = int(rng.choice(self.strides))
        start = rng.integers(max(len(frames) - (length - 1) * stride, min(stride, len(frames))))
        frames = frames[start::stride][:length]
        if rng.random() < 0.15:  # a stream that drops frames
            frames = frames[np.append(True, rng.random(len(frames) - 1) > rng.uniform(0, 0.4))]
        if rng.random() < 0.15:  # one that stalls for up to a second
            stall, missed = (
                rng.integers(1, len(frames) + 1),
                rng.random() * video.frame_rate / stride,
            )
            frames = np.delete(frames, slice(stall, stall + int(missed)))
        place = np.full(video.frames.stop, -1)
        place[frames] = np.arange(len(frames))

        truth, shown = _in_frames(video.truth, place)
        if video.detections is None or rng.random() < self.simulated:
            rows = simulate_detections(
                truth, video.hidden[shown], self.noise, self.persistence, rng
            )
        else:
            rows, _ = _in_frames(video.detections, place)
            if self.blinded and rng.random() < self.blinded:
                rows = miss_objects(rows, truth[video.hidden[shown] > rng.uniform(0.4, 0.95)])
            if rng.random() < 0.4:
                rows = jitter_boxes(rows, log_uniform(rng, 0.004, 0.04), rng)
                rows = rows[rng.random(len(rows)) > log_uniform(rng, 0.002, 0.1)]
        return rows, truth, np.abs(frames - frames[0]) / video.frame_rate


@DATASETS.register_module()
class BoxEpisodes(Dataset):
    """Item i is a random `Episode` that depends on i alone, so use it with `DrawSampler`.

    Args:
        sources: Configs of `BoxVideos`, by name. Each may add a `weight`.
        length: The most frames in an episode.
        fresh: How often an item holds an episode. Otherwise it holds None, and that step trains
            on replayed frames alone, since tracking an episode costs more than a step.
    """

    def __init__(
        self, sources: Mapping[str, Mapping[str, Any] | None], length: int = 200, fresh: float = 0.2
    ) -> None:
        self.sources = Mixture(sources)
        self.length, self.fresh = length, fresh

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, draw: int) -> dict[str, Episode | None]:
        rng = np.random.default_rng(draw)
        return dict(episodes=self.draw(rng) if rng.random() < self.fresh else None)

    def draw(self, rng: np.random.Generator) -> Episode:
        rows, truth, timestamps = self.sources.choose(rng)[1].draw(rng, self.length)
        if rng.random() < 0.35:
            rows = warp_scores(rows, rng)
        if rng.random() < 0.15 and len(rows):
            path = _camera_path(timestamps, rng) * np.median(rows[:, 4] - rows[:, 2])
            for each in (rows, truth):
                each[:, BOX] += np.tile(path, 2)[each[:, FRAME].astype(int)]
        stretch, mirrored = log_uniform(rng, 0.8, 1.25), rng.random() >= 0.5
        for each in (rows, truth):
            each[:, [1, 3]] = each[:, [3, 1]] * -stretch if mirrored else each[:, [1, 3]] * stretch
        return Episode(
            _by_frame(rows, len(timestamps)),
            timestamps * log_uniform(rng, 0.75, 1.33),
            _by_frame(truth, len(timestamps)),
        )


def _in_frames(rows: np.ndarray, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the frames whose `place` is not -1, renumbered by it; and a mask of them."""
    shown = place[rows[:, FRAME].astype(int)] >= 0
    rows = rows[shown]
    rows[:, FRAME] = place[rows[:, FRAME].astype(int)]
    return rows, shown


def _by_frame(rows: np.ndarray, length: int) -> list[np.ndarray]:
    rows = rows[rows[:, FRAME].argsort(kind="stable")]
    ends = rows[:, FRAME].searchsorted(np.arange(length + 1))
    return [rows[start:stop, 1:] for start, stop in pairwise(ends)]


def _rows(table: BoxTable, ids: np.ndarray) -> np.ndarray:
    return np.column_stack([table.frames, table.boxes, table.scores, ids])


def _covered(table: BoxTable) -> np.ndarray:
    """The share of each of one frame's boxes that lies behind another."""
    return detection_quality(np.column_stack([table.boxes, table.scores]))[:, 2]


def _label(found: BoxTable, truth: BoxTable, frames: range) -> np.ndarray:
    """Rows of the detections, each with the identity of the true box that it shows."""
    rows = []
    for index in frames:
        here, objects = found.at(index), truth.at(index)
        rows.append(_rows(here, np.full(len(here), UNASSOCIATED)))
        matched, shown = match(iou(here.boxes[:, None], objects.boxes), _MATCH_IOU)
        rows[-1][matched, IDENTITY] = objects.ids[shown]
    return np.concatenate(rows)


def _camera_path(timestamps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(T, 2) shifts in object heights: a few sways, the faster the smaller."""
    periods = np.exp(rng.uniform(np.log(0.4), np.log(8), (4, 2)))
    waves = np.sin(2 * np.pi * (timestamps[:, None, None] / periods + rng.random((4, 2))))
    return (waves * periods * [1, 0.3]).sum(1) * log_uniform(rng, 0.02, 0.2)
