"""Training data for the colour term: episodes of boxes, with frames painted to go with them.

There are many more labelled boxes than labelled frames. The colour term reads only distances
between colours, so real people pasted along any true tracks teach it what occlusions do to those.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from mmdet.registry import DATASETS

from hipwa_mmtrack.compiled import compiled
from hipwa_mmtrack.datasets.box_episodes import BoxEpisodes, Episode
from hipwa_mmtrack.datasets.mixture import Mixture
from hipwa_mmtrack.datasets.transforms import ClipColourJitter
from hipwa_mmtrack.datasets.view import log_uniform
from hipwa_mmtrack.datasets.wardrobe import LOOK_HEIGHT, Look, Wardrobe

_OBJECT_HEIGHT, _MAX_SIDE = 56, 800  # in the painted frames' pixels
# A figure's width down its box, as a share of the box's: head, shoulders, hips and legs.
_FIGURE = np.interp(
    np.linspace(0, 1, LOOK_HEIGHT), [0, 0.12, 0.2, 0.5, 1], [0.25, 0.4, 0.85, 0.85, 0.6]
)


@DATASETS.register_module()
class PaintedEpisodes(BoxEpisodes):
    """`BoxEpisodes` whose episodes have images.

    Args:
        wardrobes: Configs of `Wardrobes`, by name. Each may add a `weight`.
    """

    def __init__(self, wardrobes: Mapping[str, Mapping[str, Any] | None], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.wardrobes = Mixture(wardrobes)

    def draw(self, rng: np.random.Generator) -> Episode:
        episode = super().draw(rng)
        boxes = np.concatenate(episode.truth)[:, :4]
        if not len(boxes):
            return episode
        corner = boxes[:, :2].min(0)
        size = boxes[:, 2:].max(0) - corner
        scale = min(_OBJECT_HEIGHT / np.median(boxes[:, 3] - boxes[:, 1]), _MAX_SIDE / size.max())
        truth, detections = (
            [(rows - [*corner, *corner, 0, 0]) * [*[scale] * 4, 1, 1] for rows in frames]
            for frames in (episode.truth, episode.detections)
        )
        width, height = np.ceil(size * scale).astype(int)
        wardrobe = self.wardrobes.choose(rng)[1].draw(rng)
        images = _Painting(
            truth, episode.timestamps, (width, height), wardrobe, rng.integers(2**63)
        )
        return replace(episode, detections=detections, truth=truth, images=images)


@dataclass(frozen=True)
class _Role:
    """How one object is painted."""

    look: Look
    start: float  # seconds into the look
    colours: np.ndarray  # a (3, 4) map of its pixels
    widths: np.ndarray
    nearness: float  # added to its bottom edge, in heights: a lower box is not always in front


@dataclass(frozen=True)
class _Painting:
    """An episode's frames, painted one at a time as they are read."""

    truth: list[np.ndarray]
    timestamps: np.ndarray
    size: tuple[int, int]
    wardrobe: Wardrobe
    seed: np.int64

    def __iter__(self) -> Iterator[np.ndarray]:
        rng = np.random.default_rng(self.seed)
        colours = ClipColourJitter(hue=180).draw_map(rng)
        if rng.random() < 0.1:  # a camera that sees next to no colour
            colours += rng.uniform(0.8, 1) * (colours.mean(0) - colours)
        roles = self._cast(colours, rng)
        place = self.wardrobe.backgrounds[rng.integers(len(self.wardrobe.backgrounds))]
        background = cv2.transform(cv2.resize(place, self.size), colours)
        pillars = self._pillars(background, rng)
        # Light changes from place to place and with time, as two slow waves.
        contrast = log_uniform(rng, 0.02, 0.3)
        waves = rng.normal(0, [1 / _OBJECT_HEIGHT, 1 / _OBJECT_HEIGHT, 0.5], (2, 3))

        for rows, time in zip(self.truth, self.timestamps, strict=True):
            image = background.copy()
            here = [roles[identity] for identity in rows[:, 5]]
            depths = rows[:, 3] + (rows[:, 3] - rows[:, 1]) * [role.nearness for role in here]
            phases = np.column_stack([rows[:, 2:4], np.full(len(rows), time)]) @ waves.T
            gains = np.exp(contrast * np.sin(phases).mean(1))
            for index in depths.argsort():
                role = here[index]
                pixels = cv2.transform(role.look.at(role.start + time), role.colours * gains[index])
                _paste(image, pixels, role.widths, rows[index])
            for where, pixels in pillars:
                image[where] = pixels
            yield image

    def _cast(self, colours: np.ndarray, rng: np.random.Generator) -> dict[float, _Role]:
        looks = [self.wardrobe.looks[i] for i in rng.permutation(len(self.wardrobe.looks))]
        in_teams = rng.random() < 0.2
        if in_teams:
            looks = looks[: rng.integers(1, 4)]
        roles = {}
        for index, identity in enumerate(np.unique(np.concatenate(self.truth)[:, 5])):
            own = colours
            if index >= len(looks) and not in_teams:  # a crowd wears each look again, dyed
                dye = ClipColourJitter(hue=180).draw_map(rng)
                own = colours @ np.vstack([dye, [0, 0, 0, 1]])
            roles[identity] = _Role(
                looks[index % len(looks)],
                rng.uniform(0, 100),
                own,
                _FIGURE * rng.uniform(0.8, 1.5),
                rng.normal(0, 0.02),
            )
        return roles

    def _pillars(
        self, background: np.ndarray, rng: np.random.Generator
    ) -> list[tuple[tuple[slice, slice], np.ndarray]]:
        """Pieces of the scenery that stand in front of everyone."""
        pillars = []
        for _ in range(rng.poisson(1.5)):
            left, top = rng.integers(self.size)
            width, height = (rng.uniform([0.05, 0.3], [0.5, 2]) * _OBJECT_HEIGHT).astype(int)
            where = slice(top, top + height), slice(left, left + width)
            pillars.append((where, background[::-1][where]))
        return pillars


@compiled
def _paste(image: np.ndarray, pixels: np.ndarray, widths: np.ndarray, box: np.ndarray) -> None:
    """Stretch pixels over a box, keeping of each of their rows the middle share in `widths`."""
    centre, width = (box[0] + box[2]) / 2, box[2] - box[0]
    for y in range(max(int(box[1]) + 1, 0), min(int(box[3]), image.shape[0])):
        row = int((y - box[1]) / (box[3] - box[1]) * pixels.shape[0])
        reach = min(widths[row], 1) * width / 2
        for x in range(max(int(centre - reach) + 1, 0), min(int(centre + reach), image.shape[1])):
            column = int((x - box[0]) / width * pixels.shape[1])
            for channel in range(3):
                image[y, x, channel] = pixels[row, column, channel]
