"""Choosing what a training clip shows: scale, crop, flip, and a camera move for stills."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from hipwa_mmtrack.datasets.clip import Clip

_GREY = (114, 114, 114)
_MIN_SIDE = 2.0


@dataclass(frozen=True)
class RandomView:
    """One random view, shared by all the frames of a clip.

    Attributes:
        scale: The range of the zoom, drawn log-uniformly.
        stretch: The most that width is scaled apart from height.
        on_object: How often the view is placed around an object, rather than anywhere.
        object_height: If given, the range of heights in pixels at which that object is shown,
            as far as `scale` and the size of the view allow.
        flip: How often the view is mirrored.
        pan: How far a still's camera may move over the clip, as a share of the view.
        zoom: The most that a still's camera may zoom over the clip.
        min_in_view: Boxes with less of their area in view are left unlabelled.
    """

    scale: tuple[float, float] = (0.5, 1.5)
    stretch: float = 1.0
    on_object: float = 0.8
    object_height: tuple[float, float] | None = None
    flip: float = 0.5
    pan: float = 0.2
    zoom: float = 1.25
    min_in_view: float = 0.25

    def __call__(self, clip: Clip, size: tuple[int, int], rng: np.random.Generator) -> Clip:
        """Show a clip at `size`, which is (width, height)."""
        view = np.array(size, float)
        scale, centre = self._place(clip, view, rng)
        length = len(clip.images)
        scales, centres = np.tile(scale, (length, 1)), np.tile(centre, (length, 1))
        if clip.is_still and length > 1:
            progress = np.linspace(-0.5, 0.5, length)[:, None]
            scales *= log_uniform(rng, 1 / self.zoom, self.zoom) ** progress
            centres += progress * rng.uniform(-self.pan, self.pan, 2) * view / scale
        if rng.random() < self.flip:
            scales[:, 0] *= -1
        shifts = view / 2 - centres * scales

        images = [_warp(*each, size) for each in zip(clip.images, scales, shifts, strict=True)]
        corners = clip.boxes.reshape(-1, 2, 2) * scales[clip.frames, None]
        corners = np.sort(corners + shifts[clip.frames, None], axis=1)
        cut = corners.clip(0, view)
        sides, cut_sides = corners[:, 1] - corners[:, 0], cut[:, 1] - cut[:, 0]
        shown = cut_sides.prod(1) >= self.min_in_view * sides.prod(1)
        shown &= cut_sides.min(1) >= _MIN_SIDE
        # Trackers are scored on whole boxes, but a detector can only mark a centre that it sees.
        centre_out = (np.abs(corners.mean(1) - view / 2) >= view / 2).any(1)
        corners[centre_out] = cut[centre_out]
        return replace(clip, images=images, boxes=corners.reshape(-1, 4)).keep(shown)

    def _place(
        self, clip: Clip, view: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scale in x and y, and the point of the source in the middle of the view."""
        source = np.array(clip.images[0].shape[1::-1], float)
        zoom, target = log_uniform(rng, *self.scale), rng.uniform(0, source)
        if len(clip.boxes) and rng.random() < self.on_object:
            box = clip.boxes[rng.integers(len(clip.boxes))]
            target = (box[:2] + box[2:]) / 2
            if self.object_height is not None:
                low, high = np.minimum(self.object_height, 1.1 * view[1])
                zoom = np.clip(log_uniform(rng, low, high) / max(box[3] - box[1], 1), *self.scale)
        scale = zoom * np.array([log_uniform(rng, 1 / self.stretch, self.stretch), 1])
        half = view / scale / 2
        # Stay inside the source; or, where it is smaller than the view, keep all of it in view.
        low, high = np.sort([half, source - half], axis=0)
        return scale, np.clip(target + rng.uniform(-0.7, 0.7, 2) * half, low, high)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _warp(
    image: np.ndarray, scale: np.ndarray, shift: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """Resample so that the point p of the image lands on p * scale + shift."""
    shift = shift + (scale - 1) / 2  # OpenCV's coordinates are those of pixel centres
    while abs(scale[1]) < 0.45:  # bilinear sampling would skip pixels
        image, scale = cv2.pyrDown(image), scale * 2
    return cv2.warpAffine(image, np.column_stack([np.diag(scale), shift]), size, borderValue=_GREY)
