"""The training set: random clips from a mixture of sources."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import cv2
import numpy as np
import torch
from mmdet.registry import DATASETS, TRANSFORMS
from mmengine.structures import InstanceData
from torch.utils.data import Dataset

from hipwa_mmtrack.datasets.clip import Clip
from hipwa_mmtrack.datasets.mixture import Mixture
from hipwa_mmtrack.datasets.view import RandomView


@DATASETS.register_module()
class ClipDataset(Dataset):
    """Item i is a random clip that depends on i alone, so use it with `DrawSampler`.

    An item has `inputs`, a (T, 3, H, W) uint8 BGR tensor, and `data_samples`, an InstanceData with
    the `bboxes`, `labels`, `ids` and `frames` of a `Clip`.

    Args:
        sources: Configs of videos or stills, by name. Each may add a `weight`, its share of the
            draws, and a `view`, with changes to the shared one. None switches a source off.
        clip_length: T.
        size: (W, H).
        view: The arguments of `RandomView`.
        mosaic: The chances of a 1x1, 2x2, ... grid of clips. Every tile has its own identities.
        pipeline: Transforms of each tile's clip.
        mixup: The chance that a second mosaic is blended in, frame by frame, with its objects.
    """

    def __init__(
        self,
        sources: Mapping[str, Mapping[str, Any] | None],
        clip_length: int,
        size: tuple[int, int],
        view: Mapping[str, Any] | None = None,
        mosaic: Sequence[float] = (1.0,),
        pipeline: Sequence[Mapping[str, Any]] = (),
        mixup: float = 0.0,
    ) -> None:
        self.sources = Mixture(sources)
        self.views = {
            name: RandomView(**{**(view or {}), **cfg.get("view", {})})
            for name, cfg in self.sources.configs.items()
        }
        self.mosaic = np.divide(mosaic, sum(mosaic))
        self.clip_length, self.size, self.mixup = clip_length, size, mixup
        self.pipeline = [TRANSFORMS.build(cfg) for cfg in pipeline]

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, draw: int) -> dict[str, Any]:
        clip = self.draw(np.random.default_rng(draw))
        return dict(
            inputs=torch.from_numpy(np.stack(clip.images)).permute(0, 3, 1, 2),
            data_samples=InstanceData(
                bboxes=torch.from_numpy(clip.boxes).float(),
                labels=torch.from_numpy(clip.labels),
                ids=torch.from_numpy(clip.ids),
                frames=torch.from_numpy(clip.frames),
            ),
        )

    def draw(self, rng: np.random.Generator) -> Clip:
        """A mosaic of tiles, or an even blend of two."""
        clip = self._draw_mosaic(rng)
        if not self.mixup or rng.random() >= self.mixup:
            return clip
        other = self._draw_mosaic(rng)
        pairs = zip(clip.images, other.images, strict=True)
        return _joined([cv2.addWeighted(a, 0.5, b, 0.5, 0) for a, b in pairs], [clip, other])

    def _draw_mosaic(self, rng: np.random.Generator) -> Clip:
        cells = 1 + rng.choice(len(self.mosaic), p=self.mosaic)
        columns, rows = (pairwise(_uneven_cuts(side, cells, rng)) for side in self.size)
        images = np.empty((self.clip_length, self.size[1], self.size[0], 3), np.uint8)
        tiles = []
        for (left, right), (top, bottom) in product(columns, rows):
            tile = self._draw_tile((right - left, bottom - top), rng)
            images[:, top:bottom, left:right] = tile.images
            tiles.append(replace(tile, boxes=tile.boxes + np.array([left, top, left, top])))
        return _joined(list(images), tiles)

    def _draw_tile(self, size: tuple[int, int], rng: np.random.Generator) -> Clip:
        name, source = self.sources.choose(rng)
        clip = self.views[name](source.draw(rng, self.clip_length), size, rng)
        for transform in self.pipeline:
            clip = transform(clip, rng)
        return clip


def _joined(images: list[np.ndarray], clips: list[Clip]) -> Clip:
    """The objects of several clips in these images, with no identity shared between clips."""
    columns, next_id = [], 0
    for clip in clips:
        identities, renumbered = np.unique(clip.ids, return_inverse=True)
        columns.append((clip.boxes, clip.labels, renumbered + next_id, clip.frames))
        next_id += len(identities)
    boxes, labels, ids, frames = map(np.concatenate, zip(*columns, strict=True))
    return Clip(images, boxes, labels, ids, frames)


def _uneven_cuts(side: int, cells: int, rng: np.random.Generator) -> list[int]:
    inner = (np.arange(1, cells) + rng.uniform(-0.3, 0.3, cells - 1)) * side / cells
    return [0, *inner.astype(int).tolist(), side]
