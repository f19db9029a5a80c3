"""Dividing the machine among sources that are tracked at the same time."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

lazy import torch

from hipwa_mmtrack.io.sources import Source
lazy from hipwa_mmtrack.models.tracking_model import TrackingModel

# Each process holds a model and its libraries, which take over a gigabyte.
_MAX_CPU_PROCESSES = 4
# A process is worth its start-up, of some seconds, if it gets about this many frames.
_FRAMES_TO_DETECT, _FRAMES_TO_DECODE, _FRAMES_OF_BOXES = 200, 1000, 20_000


class Slot(NamedTuple):
    """One process's share of the machine."""

    number: int
    device: str
    threads: int

    @contextmanager
    def entered(self) -> Iterator[None]:
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def plan_slots(
    sources: Sequence[Source], wanted: int | None, model: TrackingModel, given_device: str | None
) -> list[Slot]:
    """A slot for each process. The first is on the model's device."""

    devices = [str(model.device)]
    if model.device.type == "cuda" and given_device in (None, "cuda"):
        devices = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if wanted is None:
        on_cpu = model.device.type == "cpu"
        most = min(os.process_cpu_count() or 1, _MAX_CPU_PROCESSES) if on_cpu else len(devices)
        wanted = count_processes(sources, most, detects=model.detector is not None)
    count = min(wanted, len(sources))
    threads = max(torch.get_num_threads() // count, 1)
    return [Slot(number, devices[number % len(devices)], threads) for number in range(count)]


def count_processes(sources: Sequence[Source], most: int, detects: bool) -> int:
    """One for each live source, since it never ends, and up to `most` that the files keep busy."""
    files = [source for source in sources if not source.live]
    given = _FRAMES_TO_DETECT if detects else _FRAMES_TO_DECODE
    work = [(each.length or 0) / (given if each.has_images else _FRAMES_OF_BOXES) for each in files]
    # The longest file must not be left to run on, alone, with a part of the cores.
    busy = int(sum(work) / max([*work, 1]) + 0.25)
    return len(sources) - len(files) + min(max(busy, 1), most, len(files))
