"""A queue of tensor rows that can be read whole without a copy."""

import torch
from torch import Tensor


class RowQueue:
    """Rows join at the end and leave from the start. They move only when the room runs out."""

    def __init__(self) -> None:
        self._room = torch.empty(0)
        self._start = self._stop = 0

    @property
    def rows(self) -> Tensor:
        return self._room[self._start : self._stop]

    def extend(self, new: Tensor) -> Tensor:
        """Append rows, and return them all."""
        if self._stop + len(new) > len(self._room):
            rows = self.rows
            # The old room serves again if the rows can move to its start in one copy.
            if self._start < len(rows) + len(new):
                self._room = new.new_empty(3 * (len(rows) + len(new)), *new.shape[1:])
            self._room[: len(rows)] = rows.view(len(rows), *new.shape[1:])
            self._start, self._stop = 0, len(rows)
        self._room[self._stop : self._stop + len(new)] = new
        self._stop += len(new)
        return self.rows

    def drop(self, count: int) -> None:
        """Remove the oldest rows."""
        self._start += count
