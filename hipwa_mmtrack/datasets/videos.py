"""Labelled videos: MOTChallenge, DanceTrack and KITTI folders."""

from collections.abc import Collection
from collections.abc import Sequence as SequenceOf
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mmdet.registry import DATASETS

from hipwa_mmtrack.datasets.clip import Clip
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_files import BoxTable, read_ground_truth
from hipwa_mmtrack.io.images import read_image
from hipwa_mmtrack.io.kitti import find_kitti_sequences, is_kitti_file, is_kitti_folder, read_kitti
from hipwa_mmtrack.io.sequences import Half, Sequence, find_sequences, half_range


def select_sequences(data_root: str, include: str = "*") -> list[Sequence]:
    """The sequences in a folder whose names match a pattern, such as `*-FRCNN`."""
    find = find_kitti_sequences if is_kitti_folder(data_root) else find_sequences
    sequences = [s for s in find(Path(data_root)) if Path(s.name).match(include)]
    if not sequences:
        raise InputError(f"{data_root} has no sequence whose name matches {include!r}")
    return sequences


def require_frames(sequence: Sequence) -> None:
    if not sequence.image_paths:
        raise InputError(f"{sequence.root} has no frames to train on")


def read_truth(sequence: Sequence) -> BoxTable:
    """A sequence's ground truth. A file that gives no classes is all of class 1."""
    if sequence.ground_truth_path is None:
        raise InputError(f"{sequence.root} has no labels to train on")
    length = None if sequence.length_is_guessed else sequence.length
    if is_kitti_file(sequence.ground_truth_path):
        return read_kitti(sequence.ground_truth_path, length)
    truth = read_ground_truth(sequence.ground_truth_path, length)
    truth.classes[truth.classes < 0] = 1
    return truth


def read_objects(sequences: list[Sequence], classes: Collection[int]) -> list[BoxTable]:
    """Each sequence's boxes to train on."""
    truths = [read_truth(sequence) for sequence in sequences]
    # MOTChallenge marks every class but pedestrians as ignored, so only there is the mark a choice.
    objects = [
        t[np.isin(t.classes, list(classes)) & ((t.scores > 0) | (t.classes != 1))] for t in truths
    ]
    if any(map(len, truths)) and not any(map(len, objects)):
        found = sorted({int(each) for truth in truths for each in np.unique(truth.classes)})
        raise InputError(
            f"{sequences[0].root.parent} has no boxes of the classes {sorted(classes)} to train "
            f"on; its labels have {found}. Set the source's `classes`, or relabel column 8"
        )
    return objects


class _Video(NamedTuple):
    image_paths: SequenceOf[Path]
    frames: range  # the frames that may be drawn
    truth: BoxTable


@DATASETS.register_module()
class LabelledVideos:
    """Draws frames of one video, in order, from a folder of sequences.

    Args:
        half: "train" keeps to the first half of each sequence. None takes all of it.
        include: A pattern for the sequences' names. MOT17 holds each video three times.
        classes: For each of the model's labels, the data set's classes that count as it.
        max_stride: The largest mean step between the frames of a clip.
        min_visibility: Objects that are more hidden than this are left unlabelled.
    """

    def __init__(
        self,
        data_root: str,
        half: Half = None,
        include: str = "*",
        classes: SequenceOf[SequenceOf[int]] = ((1,),),
        max_stride: int = 4,
        min_visibility: float = 0.0,
    ) -> None:
        self.label_of = {each: label for label, group in enumerate(classes) for each in group}
        self.max_stride = max_stride
        self.videos = []
        sequences = select_sequences(data_root, include)
        for sequence, truth in zip(sequences, read_objects(sequences, self.label_of), strict=True):
            require_frames(sequence)
            kept = truth.visibility >= min_visibility
            frames = half_range(sequence.length, half)
            self.videos.append(_Video(sequence.image_paths, frames, truth[kept]))
        # By the square root of the length, so that one long scene does not crowd out the rest.
        shares = np.sqrt([len(video.frames) for video in self.videos])
        self.shares = shares / shares.sum()

    def __len__(self) -> int:
        return sum(len(video.frames) for video in self.videos)

    def draw(self, rng: np.random.Generator, length: int) -> Clip:
        video = self.videos[rng.choice(len(self.videos), p=self.shares)]
        stride = int(rng.integers(1, self.max_stride + 1))
        span = min((length - 1) * stride + 1, len(video.frames))
        start = video.frames.start + rng.integers(len(video.frames) - span + 1)
        indices = start + np.sort(rng.choice(span, length, replace=span < length))
        tables = [video.truth.at(index) for index in indices]
        return Clip(
            images=[read_image(video.image_paths[index]) for index in indices],
            boxes=np.concatenate([table.boxes for table in tables]),
            labels=np.array([self.label_of[c] for t in tables for c in t.classes], np.int64),
            ids=np.concatenate([table.ids for table in tables]),
            frames=np.repeat(np.arange(length), [len(table) for table in tables]),
        )
