"""The training loop, and the sampler that lets it resume where it stopped."""

from collections.abc import Iterator, Sized
from itertools import chain, count, repeat

from mmdet.registry import DATA_SAMPLERS, LOOPS
from mmengine.dist import get_dist_info
from mmengine.runner import IterBasedTrainLoop
from torch.utils.data import Sampler


@DATA_SAMPLERS.register_module()
class DrawSampler(Sampler[int]):
    """Numbers the random draws of a data set, endlessly and without overlap between ranks."""

    def __init__(self, dataset: Sized, seed: int | None = None) -> None:
        self.dataset = dataset
        self.seed = seed or 0
        self.drawn = 0

    def __iter__(self) -> Iterator[int]:
        rank, world_size = get_dist_info()
        return count((self.seed << 32) + self.drawn * world_size + rank, world_size)

    def __len__(self) -> int:
        return len(self.dataset)


@LOOPS.register_module()
class DrawTrainLoop(IterBasedTrainLoop):
    """On resuming, mmengine loads every batch that it has trained on. This skips them at once."""

    def run(self) -> None:
        if self.iter > 0:
            self.dataloader.sampler.seed = self.runner.seed  # the checkpoint's, by now
            self.dataloader.sampler.drawn = self.iter * self.dataloader.batch_size
            self.dataloader_iterator = chain(repeat(None, self.iter), self.dataloader)
        return super().run()
