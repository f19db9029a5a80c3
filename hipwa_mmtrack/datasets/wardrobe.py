"""How the people of labelled videos look over time, as small crops to paint with."""

from collections import defaultdict
from collections.abc import Sequence as SequenceOf
from typing import NamedTuple

import cv2
import numpy as np
from mmdet.registry import DATASETS

from hipwa_mmtrack.datasets.videos import read_objects, require_frames, select_sequences
from hipwa_mmtrack.io.box_files import BoxTable
from hipwa_mmtrack.io.images import read_image
from hipwa_mmtrack.io.sequences import Half, Sequence, half_range
from hipwa_mmtrack.io.video_reader import DEFAULT_FRAME_RATE

LOOK_WIDTH, LOOK_HEIGHT = 20, 48
_MIN_VISIBILITY, _MIN_SECONDS = 0.7, 1.0
_BACKGROUNDS, _BACKGROUND_SIZE = 4, (640, 360)


class Look(NamedTuple):
    """One object's (frames, height, width, 3) crops, from the frames that show it well."""

    crops: np.ndarray
    frame_rate: float

    def at(self, seconds: float) -> np.ndarray:
        """The crops play forwards and backwards for ever."""
        last = len(self.crops) - 1
        return self.crops[abs(int(seconds * self.frame_rate) % (2 * last) - last)]


class Wardrobe(NamedTuple):
    """The looks of one video, which share its light and its camera, and a few of its frames."""

    looks: list[Look]
    backgrounds: list[np.ndarray]


@DATASETS.register_module()
class Wardrobes:
    """A `Wardrobe` for each of a folder's sequences. The arguments are those of `BoxVideos`."""

    def __init__(
        self,
        data_root: str,
        half: Half = None,
        include: str = "*",
        classes: SequenceOf[int] = (1, 2, 7),
    ) -> None:
        sequences = select_sequences(data_root, include)
        cut = map(
            _cut_out,
            sequences,
            read_objects(sequences, classes),
            [half] * len(sequences),
            strict=True,
        )
        self.wardrobes = [each for each in cut if each.looks]

    def __len__(self) -> int:
        return len(self.wardrobes)

    def draw(self, rng: np.random.Generator) -> Wardrobe:
        return self.wardrobes[rng.integers(len(self.wardrobes))]


def _cut_out(sequence: Sequence, truth: BoxTable, half: Half) -> Wardrobe:
    require_frames(sequence)
    frames, rate = half_range(sequence.length, half), sequence.frame_rate or DEFAULT_FRAME_RATE
    truth = truth[truth.visibility >= _MIN_VISIBILITY]
    crops, backgrounds = defaultdict(list), []
    for index in frames:
        image, here = read_image(sequence.image_paths[index]), truth.at(index)
        if index in frames[:: max(len(frames) // _BACKGROUNDS, 1)]:
            backgrounds.append(cv2.resize(image, _BACKGROUND_SIZE))
        for identity, box in zip(here.ids, here.boxes.clip(0).astype(int), strict=True):
            if (crop := image[box[1] : box[3], box[0] : box[2]]).size:
                crops[identity].append(cv2.resize(crop, (LOOK_WIDTH, LOOK_HEIGHT)))
    enough = max(_MIN_SECONDS * rate, 2)
    looks = [Look(np.stack(each), rate) for each in crops.values() if len(each) >= enough]
    return Wardrobe(looks, backgrounds)
