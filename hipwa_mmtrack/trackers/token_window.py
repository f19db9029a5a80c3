"""The tokens of the last frames, and each track's memory of earlier ones."""

from collections import defaultdict, deque

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead
from hipwa_mmtrack.models.hipwa.losses import mean_score
from hipwa_mmtrack.trackers.row_queue import RowQueue

_NO_TRACK = -1


class TokenWindow:
    """Scores each new frame's tokens against the tracks, which are rows counted from 0.

    For each frame call `advance`; then, if it has tokens, `score` and `assign`.

    Args:
        length: The frames in the window, with the newest.
        memory: When tokens leave the window, their track keeps a running mean of their keys that
            counts for at most this many tokens.
        step: A banded head attends to one frame in this many. It scores against them all.
    """

    def __init__(
        self, head: GlobalAssociationHead, length: int, memory: int, step: int = 1
    ) -> None:
        self.head, self.length, self.memory = head, length, memory
        self._frame = -1
        self._frame_sizes: deque[int] = deque()
        self._owners = np.zeros(0, np.int64)
        # What is kept of each token, oldest first. A banded head never encodes a token again.
        # Frames that attend to each other share a context, so each is one block of memory.
        self._contexts: list[defaultdict[str, RowQueue]] = [
            defaultdict(RowQueue) for _ in range(min(step, length) if head.banded else 1)
        ]
        self._key_queue = RowQueue()
        device = head.even_cosine.device
        self._keys = torch.zeros(0, head.embed_dims, device=device)
        # For each track, a sum of keys and, in the last column, how many they count for.
        self._remembered = torch.zeros(0, head.embed_dims + 1, device=device)

    def advance(self) -> None:
        """Make room for a new frame."""
        self._frame += 1
        if len(self._frame_sizes) == self.length and (leaving := self._frame_sizes.popleft()):
            if self.memory:
                keys = F.pad(self._keys[:leaving], (0, 1), value=1)
                self._remembered = self._remembered + self._sum_by_track(
                    keys, self._owners[:leaving]
                )
                self._remembered /= (self._remembered[:, -1:] / self.memory).clamp(min=1)
            self._owners = self._owners[leaving:]
            self._keys = self._keys[leaving:]
            for queue in self._context(self._frame - self.length).values():
                queue.drop(leaving)
            if self.head.banded:
                self._key_queue.drop(leaving)
        self._frame_sizes.append(0)

    def score(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Add the new frame's (N, D) tokens.

        Returns:
            The (T, N) logits, and (T,) whether a track has any token to be scored by.
        """
        head, queues = self.head, self._context(self._frame)
        context = queues["encoder"].extend(head.encoder.key_value(tokens))
        if head.banded:
            encoded = head.encoder(tokens, context)
            context = queues["decoder"].extend(head.decoder.key_value(encoded))
            self._keys = self._key_queue.extend(head.keys(encoded))
        else:
            encoded = head.encoder(queues["tokens"].extend(tokens), context)
            context = head.decoder.key_value(encoded)
            self._keys = head.keys(encoded)
        self._frame_sizes[-1] = len(tokens)

        # Each track's memory counts as one more key, with the weight of several.
        decoded = head.decoder(tokens, context)
        count, weights = len(self._owners), self._remembered[:, -1:]
        in_window = np.bincount(self._owners + 1, minlength=len(weights) + 1)[1:, None]
        totals = weights + torch.from_numpy(in_window).to(weights)
        keys = self._keys[:count], head.keys(self._remembered[:, :-1])

        def average(values: Tensor) -> Tensor:
            sums = self._sum_by_track(values[:count], self._owners)
            return sums.addcmul(values[count:], weights) / totals.clamp(min=1e-6)

        return mean_score(head.score(keys, decoded), average, head.mean_of_odds), totals[:, 0] > 0

    def assign(self, owners: np.ndarray) -> None:
        """Say which track took each of the new frame's tokens, with -1 for none."""
        self._owners = np.concatenate([self._owners, owners])

    def start(self, count: int) -> None:
        """Append tracks."""
        self._remembered = F.pad(self._remembered, (0, 0, 0, count))

    def keep(self, kept: np.ndarray) -> None:
        """Keep the tracks that a (T,) mask marks. The others' tokens stay, as context."""
        new_rows = np.append(np.where(kept, kept.cumsum() - 1, _NO_TRACK), _NO_TRACK)
        self._owners = new_rows[self._owners]
        self._remembered = self._remembered[torch.from_numpy(kept)]

    def _context(self, frame: int) -> defaultdict[str, RowQueue]:
        return self._contexts[frame % len(self._contexts)]

    def _sum_by_track(self, values: Tensor, owners: np.ndarray) -> Tensor:
        # Row 0 collects what belongs to no track.
        sums = values.new_zeros(len(self._remembered) + 1, values.shape[1])
        return sums.index_add_(0, torch.from_numpy(owners + 1).to(sums.device), values)[1:]
