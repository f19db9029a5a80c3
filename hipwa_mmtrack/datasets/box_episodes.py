"""Training data for the motion term: stretches of boxes whose identity is known. No frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mmdet.registry import DATASETS
from torch.utils.data import Dataset

from hipwa_mmtrack.datasets.mixture import Mixture
from hipwa_mmtrack.datasets.simulated_detector import (
    BOX,
    FRAME,
    IDENTITY,
    jitter_boxes,
    simulate_detections,
    warp_scores,
)
from hipwa_mmtrack.datasets.videos import read_objects, select_sequences
from hipwa_mmtrack.datasets.view import log_uniform
from hipwa_mmtrack.geometry import crowding, iou
from hipwa_mmtrack.io.box_files import BoxTable, read_detections
from hipwa_mmtrack.io.sequences import Half, half_range
from hipwa_mmtrack.io.video_reader import DEFAULT_FRAME_RATE
from hipwa_mmtrack.models.hipwa.losses import UNASSOCIATED
from hipwa_mmtrack.trackers.matching import match

_MATCH_IOU = 0.45


@dataclass(frozen=True)
class Episode:
    """For each frame, (N, 6) xyxy, score and true identity; and the frames' times in seconds."""

    detections: list[np.ndarray]
    timestamps: np.ndarray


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
        detections: A real detector's file in each sequence, such as `det/yolox.txt`.
        simulated: How often detections are simulated although there are real ones.
        strides: The steps between an episode's frames, to draw from.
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
    ) -> None:
        self.simulated, self.strides = simulated, strides
        self.videos = []
        sequences = select_sequences(data_root, include)
        for sequence, truth in zip(sequences, read_objects(sequences, classes), strict=True):
            frames = half_range(sequence.length, half)
            truth = truth[truth.frames < frames.stop]
            covered = np.concatenate(
                [crowding(truth.at(i).boxes)[:, 1] for i in range(frames.stop)]
            )
            hidden = covered if (truth.visibility == 1).all() else 1 - truth.visibility
            found = None
            if detections is not None:
                found = _label(read_detections(Path(sequence.root, detections)), truth, frames)
            rate = sequence.frame_rate or DEFAULT_FRAME_RATE
            self.videos.append(_BoxVideo(frames, rate, _rows(truth, truth.ids), hidden, found))

    def __len__(self) -> int:
        return sum(len(video.frames) for video in self.videos)

    def draw(self, rng: np.random.Generator, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows whose frames are numbered from 0, and those frames' times."""
        video = self.videos[rng.integers(len(self.videos))]
        frames = np.array(video.frames)[:: rng.choice([1, -1])]
        stride = rng.choice(self.strides)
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

        real = video.detections is not None and rng.random() >= self.simulated
        rows = video.detections if real and video.detections is not None else video.truth
        shown = place[rows[:, FRAME].astype(int)] >= 0
        rows = rows[shown]
        rows[:, FRAME] = place[rows[:, FRAME].astype(int)]
        if not real:
            rows = simulate_detections(rows, video.hidden[shown], rng)
        elif rng.random() < 0.4:
            rows = jitter_boxes(rows, log_uniform(rng, 0.004, 0.04), rng)
            rows = rows[rng.random(len(rows)) > log_uniform(rng, 0.002, 0.1)]
        return rows, np.abs(frames - frames[0]) / video.frame_rate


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
        rows, timestamps = self.sources.choose(rng)[1].draw(rng, self.length)
        if rng.random() < 0.35:
            rows = warp_scores(rows, rng)
        if rng.random() < 0.15 and len(rows):
            path = _camera_path(timestamps, rng) * np.median(rows[:, 4] - rows[:, 2])
            rows[:, BOX] += np.tile(path, 2)[rows[:, FRAME].astype(int)]
        stretch = log_uniform(rng, 0.8, 1.25)
        rows[:, [1, 3]] = (
            rows[:, [1, 3]] * stretch if rng.random() < 0.5 else rows[:, [3, 1]] * -stretch
        )
        rows = rows[rows[:, FRAME].argsort(kind="stable")]
        ends = rows[:, FRAME].searchsorted(np.arange(len(timestamps) + 1))
        return Episode(
            [rows[start:stop, 1:] for start, stop in pairwise(ends)],
            timestamps * log_uniform(rng, 0.75, 1.33),
        )


def _rows(table: BoxTable, ids: np.ndarray) -> np.ndarray:
    return np.column_stack([table.frames, table.boxes, table.scores, ids])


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
