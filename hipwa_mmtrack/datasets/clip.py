"""The unit of training."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Clip:
    """A few frames, and the objects in them.

    Attributes:
        images: T images, (H, W, 3) BGR.
        boxes: (N, 4) xyxy in the images' pixels. They may reach outside the images.
        labels: (N,) classes, counted from 0.
        ids: (N,) identities, from 0. The same object has the same one in every frame.
        frames: (N,) the image that each box is in.
        is_still: Whether the images are one picture repeated, which a view has to set in motion.
    """

    images: list[np.ndarray]
    boxes: np.ndarray
    labels: np.ndarray
    ids: np.ndarray
    frames: np.ndarray
    is_still: bool = False

    def keep(self, rows: np.ndarray) -> Clip:
        """The same images with only these boxes."""
        return replace(
            self,
            boxes=self.boxes[rows],
            labels=self.labels[rows],
            ids=self.ids[rows],
            frames=self.frames[rows],
        )
