"""Sharing a list of jobs between this process and some helpers."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from multiprocessing import get_context, parent_process
from multiprocessing.sharedctypes import Synchronized
from threading import Thread
from typing import Any

from hipwa_mmtrack.cli.main import reporting_errors

# Does some jobs, and returns an exit status.
type Worker[Job] = Callable[[Iterator[Job]], int]


def share_jobs[Job](jobs: Sequence[Job], here: Worker[Job], helpers: Sequence[Worker[Job]]) -> int:
    """Run `here` in this process and each helper in a new one. Whoever is free takes the next job.

    An interruption stops every worker with one `KeyboardInterrupt`, and waits for it to tidy up.

    Returns:
        1 if any worker failed, and otherwise 0.
    """
    if not helpers:
        return here(iter(jobs))
    context = get_context("spawn")  # neither CUDA nor OpenMP survives a fork
    taken = context.Value("i", 0)
    processes = [context.Process(target=_help, args=(each, jobs, taken)) for each in helpers]
    try:
        for process in processes:
            process.start()
        status = here(_take(jobs, taken))
        for process in processes:
            process.join()
    finally:
        running = [process for process in processes if process.is_alive()]
        for process in running:
            process.terminate()
        for process in running:
            process.join()
    for process in processes:
        if (code := process.exitcode or 0) < 0:  # such as for want of memory, with no word
            print(f"hipwa: error: signal {-code} ended a process and its source", file=sys.stderr)
    return int(status != 0 or any(process.exitcode for process in processes))


def _take[Job](jobs: Sequence[Job], taken: Synchronized) -> Iterator[Job]:
    while True:
        with taken.get_lock():
            index, taken.value = taken.value, taken.value + 1
        if index >= len(jobs):
            return
        yield jobs[index]


def _help[Job](worker: Worker[Job], jobs: Sequence[Job], taken: Synchronized) -> None:
    def stop_once(*_: Any) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the first process passes Ctrl-C on as SIGTERM
    signal.signal(signal.SIGTERM, stop_once)
    try:
        Thread(target=_stop_with_parent, daemon=True).start()
        sys.exit(reporting_errors(lambda: worker(_take(jobs, taken))))
    except KeyboardInterrupt:
        sys.exit(1)


def _stop_with_parent() -> None:
    """A first process that is killed passes nothing on, and a camera's helper would never end."""
    parent = parent_process()
    assert parent is not None
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
