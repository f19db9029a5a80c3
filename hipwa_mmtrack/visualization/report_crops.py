"""Cut the report's small pictures out of a sequence's frames."""

import base64
from collections.abc import Iterable
from itertools import groupby

import cv2
import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation.scores import SequenceScores
from hipwa_mmtrack.io.images import read_image

_CROP_SIDE = 128
# The crop is this many times the box's size, to show who else was near.
_CONTEXT = 1.5


def crop_true_boxes(part: SequenceScores, rows: Iterable[int]) -> dict[int, str]:
    """JPEG data URLs of some rows of `part.truth`, leaving out those whose frame cannot be read."""
    paths = part.source.sequence.image_paths
    crops: dict[int, str] = {}
    if not paths:
        return crops
    for frame_index, same_frame in groupby(sorted(set(rows)), key=part.truth.frames.item):
        try:
            image = read_image(paths[frame_index])
        except InputError:
            continue
        crops |= {row: _crop(image, part.truth.boxes[row]) for row in same_frame}
    return crops


def _crop(image: np.ndarray, box: np.ndarray) -> str:
    """The xyxy box, outlined, in the middle of its surroundings. Outside the image is black."""
    size = np.maximum(box[2:] - box[:2], 1)
    scale = _CROP_SIDE / (_CONTEXT * size.max())
    width, height = np.maximum(size * _CONTEXT * scale, _CROP_SIDE / 2).round().astype(int).tolist()
    # Warping takes boxes that leave the image, but aliases, so warp large and then average.
    shift = np.array([width, height]) / 2 - scale * (box[:2] + box[2:]) / 2
    transform = np.column_stack([scale * np.eye(2), shift])
    large = cv2.warpAffine(image, 3 * transform, (3 * width, 3 * height))
    crop = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)
    corner, opposite = (scale * box.reshape(2, 2) + shift).round().astype(int).tolist()
    cv2.rectangle(crop, corner, opposite, (0, 255, 255))
    _, jpeg = cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, 80])
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
