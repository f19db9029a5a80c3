"""The colours of each detection, from head to foot."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from hipwa_mmtrack.compiled import compiled_tuple

STRIPES = 8
_LIGHTNESS_BINS, _CHROMA_BINS = 9, 5
BINS = _LIGHTNESS_BINS * _CHROMA_BINS**2

# A box is sampled on a grid over its middle, where there is least background.
_ROWS = 6 * STRIPES
_ACROSS = np.linspace(-0.35, 0.35, 12)  # from the centre, in box widths
_CENTRE_WEIGHTS = np.exp(-((_ACROSS / 0.2) ** 2) / 2)
_CENTRE_WEIGHTS /= _CENTRE_WEIGHTS.sum() * _ROWS / STRIPES
# A box above this score hides those behind it, but never wholly: its edges are only a guess.
_HIDES_FROM_SCORE = 0.5
_MOST_HIDDEN = 0.9
_OUT_OF_FRAME = 1e-3


def _bin_places() -> tuple[np.ndarray, np.ndarray]:
    """Where an 8-bit lightness falls among the bins, and a chroma at each lightness.

    Most clothes are dark and dull, so the bins are narrowest there. Chroma is relative to
    lightness, which keeps it in shade.
    """
    levels = np.arange(256)
    chroma = np.arcsinh((levels - 128) * 27.5 / (levels[:, None] + 30)) / 5 + 0.5
    last = 1 - 1e-4  # so that a place always has a bin above it
    return (
        (np.sqrt(levels / 255).clip(0, last) * (_LIGHTNESS_BINS - 1)).astype(np.float32),
        (chroma.clip(0, last) * (_CHROMA_BINS - 1)).astype(np.float32),
    )


_BIN_PLACES = _bin_places()


class Signatures(NamedTuple):
    """A colour histogram for each stripe of N boxes.

    Attributes:
        stripes: (N, STRIPES, BINS) the histograms' square roots. They have length 1, and the
            product of two is their Bhattacharyya coefficient.
        seen: (N, STRIPES) the share of each stripe that is in the frame and behind no other box.
    """

    stripes: np.ndarray
    seen: np.ndarray


def colour_signatures(image: np.ndarray, detections: np.ndarray) -> Signatures:
    """Describe (N > 0, 6) xyxy, score and label in a BGR frame."""
    rows, columns, weights = _sampling_grids(detections, *image.shape[:2])
    if image.flags.c_contiguous:  # five times as quick as indexing
        pixels = image.reshape(-1, 3).take(rows * image.shape[1] + columns, axis=0)
    else:
        pixels = image[rows, columns]
    lab = cv2.cvtColor(pixels.reshape(len(detections), -1, 3), cv2.COLOR_BGR2Lab)
    return Signatures(*_histograms(lab.reshape(pixels.shape), weights, *_BIN_PLACES))


@compiled_tuple
def _sampling_grids(
    detections: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(N, rows, 1) and (N, 1, columns) pixel positions, and what each pixel counts for."""
    count = len(detections)
    rows = np.empty((count, _ROWS, 1), np.int64)
    columns = np.empty((count, 1, len(_ACROSS)), np.int64)
    weights = np.empty((count, _ROWS, len(_ACROSS)), np.float32)
    ys, xs = np.empty(_ROWS), np.empty(len(_ACROSS))
    hidden = np.empty((_ROWS, len(_ACROSS)))
    for index, box in enumerate(detections):
        for i in range(len(ys)):
            ys[i] = box[1] + (i + 0.5) / _ROWS * (box[3] - box[1])
            rows[index, i, 0] = min(max(int(ys[i]), 0), height - 1)
        for j in range(len(xs)):
            xs[j] = (box[0] + box[2]) / 2 + _ACROSS[j] * (box[2] - box[0])
            columns[index, 0, j] = min(max(int(xs[j]), 0), width - 1)

        hidden[:] = 0
        for other in detections:
            if other[4] > _HIDES_FROM_SCORE and other[3] > box[3] > other[1]:
                for j, x in enumerate(xs):
                    if other[0] < x < other[2]:
                        inside = min(x - other[0], other[2] - x) / (other[2] - other[0])
                        for i, y in enumerate(ys):
                            if y > other[1]:
                                hidden[i, j] = max(hidden[i, j], min(6 * inside, 1))
        for i, y in enumerate(ys):
            for j, x in enumerate(xs):
                in_frame = 0 <= x < width and 0 <= y < height
                share = 1 - _MOST_HIDDEN * hidden[i, j] if in_frame else _OUT_OF_FRAME
                weights[index, i, j] = share * _CENTRE_WEIGHTS[j]
    return rows, columns, weights


@compiled_tuple
def _histograms(
    lab: np.ndarray, weights: np.ndarray, lightness_places: np.ndarray, chroma_places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel is shared among the eight bins around it, so that no colour is near an edge."""
    stripes = np.zeros((len(lab), STRIPES, BINS), np.float32)
    seen = np.zeros((len(lab), STRIPES), np.float32)
    for index in range(len(lab)):
        for i in range(_ROWS):
            stripe = i * STRIPES // _ROWS
            for j in range(lab.shape[2]):
                level, weight = lab[index, i, j, 0], weights[index, i, j]
                light = lightness_places[level]
                a = chroma_places[level, lab[index, i, j, 1]]
                b = chroma_places[level, lab[index, i, j, 2]]
                first = (int(light) * _CHROMA_BINS + int(a)) * _CHROMA_BINS + int(b)
                light, a, b = light - int(light), a - int(a), b - int(b)
                for p in range(2):
                    for q in range(2):
                        share = weight * (light if p else 1 - light) * (a if q else 1 - a)
                        place = first + (p * _CHROMA_BINS + q) * _CHROMA_BINS
                        stripes[index, stripe, place] += share * (1 - b)
                        stripes[index, stripe, place + 1] += share * b
                seen[index, stripe] += weight
        for stripe in range(STRIPES):
            for place in range(BINS):
                share = stripes[index, stripe, place] / seen[index, stripe]
                stripes[index, stripe, place] = math.sqrt(share)
    return stripes, seen
