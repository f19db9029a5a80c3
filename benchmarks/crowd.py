"""A seeded scene of any size and length: people walk, leave, and are replaced by others."""

from collections.abc import Iterator

import cv2
import numpy as np

from hipwa_mmtrack.tracks import Tracks

_MEAN_STAY = 300  # frames
_MISSED = 0.05


def simulate_crowd(
    people: int,
    length: int,
    size: tuple[int, int],
    draw: bool = False,
    with_identities: bool = False,
) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    """Yield each frame's (N, 6) detections, and its image if it is drawn.

    The person in row 0 never leaves and is never missed. `with_identities` puts each
    person's own number in place of the class.
    """
    random = np.random.default_rng(0)
    width, height = size
    # Smaller in a larger crowd, as from a camera further away, so that the overlap stays real.
    tallness = height * min(0.3, 1 / np.sqrt(people))

    def newcomers(count: int) -> np.ndarray:
        """Rows of a point on an endless walk, velocity, height and colour."""
        start = random.uniform(0, 2, (count, 2)) * size
        velocity = random.normal(0, 0.015 * tallness, (count, 2))
        heights = random.uniform(0.7, 1.3, count) * tallness
        return np.column_stack([start, velocity, heights, random.uniform(0, 255, (count, 3))])

    crowd = newcomers(people)
    # Textured, so that camera compensation has corners to follow.
    background = cv2.resize(random.integers(0, 256, (height // 8, width // 8, 3), np.uint8), size)
    may_vanish = np.arange(people) > 0
    identities = np.arange(1, people + 1)
    for _ in range(length):
        leaves = may_vanish & (random.random(people) < 1 / _MEAN_STAY)
        crowd[leaves] = newcomers(int(leaves.sum()))
        identities[leaves] = identities.max() + 1 + np.arange(leaves.sum())
        crowd[:, :2] += crowd[:, 2:4]
        centres = np.abs(crowd[:, :2] % np.multiply(size, 2) - size)  # they turn at the edges
        reach = crowd[:, 4:5] * (0.2, 0.5)
        boxes = np.hstack([centres - reach, centres + reach])
        image = None
        if draw:
            image = background.copy()
            for box, colour in zip(boxes.astype(int).tolist(), crowd[:, 5:].tolist(), strict=True):
                cv2.rectangle(image, box[:2], box[2:], colour, cv2.FILLED)
        boxes += random.normal(0, 0.01 * tallness, boxes.shape)
        scores = np.where(may_vanish, random.beta(8, 1.5, people), 0.95)
        seen = ~may_vanish | (random.random(people) > _MISSED)
        yield np.column_stack([boxes, scores, identities * with_identities])[seen], image


def plain_tracks(ids: np.ndarray, boxes: np.ndarray, scores: np.ndarray) -> Tracks:
    """Boxes of one class, with as much as a result file needs."""
    return Tracks(ids, boxes, scores, np.zeros(len(ids), int), np.arange(len(ids)))
