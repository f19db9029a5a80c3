"""Photometric transforms. Each draws once for a clip, and treats all its frames alike."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from mmdet.registry import TRANSFORMS

from hipwa_mmtrack.datasets.clip import Clip


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class ClipColourJitter:
    """Change colours by one linear map.

    Attributes:
        contrast: The largest change of gain, as a share.
        brightness: The largest offset, in grey levels.
        saturation: The largest change of saturation, as a share.
        hue: The largest turn of hue, in degrees.
    """

    contrast: float = 0.35
    brightness: float = 25.0
    saturation: float = 0.5
    hue: float = 20.0

    def __call__(self, clip: Clip, rng: np.random.Generator) -> Clip:
        affine = self.draw_map(rng)
        return replace(clip, images=[cv2.transform(image, affine) for image in clip.images])

    def draw_map(self, rng: np.random.Generator) -> np.ndarray:
        """A (3, 4) map for `cv2.transform`."""
        limits = np.array([self.contrast, self.brightness, self.saturation, self.hue])
        gain, offset, saturation, hue = rng.uniform(-limits, limits)
        grey = np.full((3, 3), 1 / 3)
        turn, _ = cv2.Rodrigues(np.full(3, np.radians(hue) / np.sqrt(3)))  # about the grey axis
        matrix = (1 + gain) * (grey + (1 + saturation) * (turn - grey))
        return np.column_stack([matrix, np.full(3, offset - 100 * gain)])


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class ClipBlur:
    """Blur with a Gaussian, as upscaled or out-of-focus video is.

    Attributes:
        probability: How often.
        sigma: The range of its width, in pixels.
    """

    probability: float = 0.2
    sigma: tuple[float, float] = (0.5, 1.3)

    def __call__(self, clip: Clip, rng: np.random.Generator) -> Clip:
        if rng.random() >= self.probability:
            return clip
        sigma = rng.uniform(*self.sigma)
        return replace(clip, images=[cv2.GaussianBlur(im, (0, 0), sigma) for im in clip.images])
