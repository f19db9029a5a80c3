"""The training set: random clips from a mixture of sources."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import Any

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
    """

    def __init__(
        self,
        sources: Mapping[str, Mapping[str, Any] | None],
        clip_length: int,
        size: tuple[int, int],
        view: Mapping[str, Any] | None = None,
        mosaic: Sequence[float] = (1.0,),
        pipeline: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        self.sources = Mixture(sources)
        self.views = {
            name: RandomView(**{**(view or {}), **cfg.get("view", {})})
            for name, cfg in self.sources.configs.items()
        }
        self.mosaic = np.divide(mosaic, sum(mosaic))
        self.clip_length, self.size = clip_length, size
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
        """A mosaic of tiles."""
        cells = 1 + rng.choice(len(self.mosaic), p=self.mosaic)
        columns, rows = (pairwise(_uneven_cuts(side, cells, rng)) for side in self.size)
        images = np.empty((self.clip_length, self.size[1], self.size[0], 3), np.uint8)
        boxes, labels, ids, frames, next_id = [], [], [], [], 0
        for (left, right), (top, bottom) in product(columns, rows):
            tile = self._draw_tile((right - left, bottom - top), rng)
            images[:, top:bottom, left:right] = tile.images
            identities, renumbered = np.unique(tile.ids, return_inverse=True)
            boxes.append(tile.boxes + np.array([left, top, left, top]))
            labels.append(tile.labels)
            ids.append(renumbered + next_id)
            frames.append(tile.frames)
            next_id += len(identities)
        return Clip(list(images), *(np.concatenate(each) for each in (boxes, labels, ids, frames)))

    def _draw_tile(self, size: tuple[int, int], rng: np.random.Generator) -> Clip:
        name, source = self.sources.choose(rng)
        clip = self.views[name](source.draw(rng, self.clip_length), size, rng)
        for transform in self.pipeline:
            clip = transform(clip, rng)
        return clip


def _uneven_cuts(side: int, cells: int, rng: np.random.Generator) -> list[int]:
    inner = (np.arange(1, cells) + rng.uniform(-0.3, 0.3, cells - 1)) * side / cells
    return [0, *inner.astype(int).tolist(), side]
