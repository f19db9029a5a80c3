"""Overlap decoding and encoding with the network, through bounded queues."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice


def prefetch[Item](iterable: Iterable[Item], depth: int) -> Generator[Item]:
    """Iterate in a thread, at most `depth` items ahead of the consumer.

    An error is raised in the consumer, after the items that came before it. Closing the generator
    stops the thread and closes `iterable`, if that is a generator.
    """
    iterator = iter(iterable)
    thread = ThreadPoolExecutor(1, "prefetch")

    def fetch() -> list[Item]:
        return list(islice(iterator, 1))

    try:
        pending = deque(thread.submit(fetch) for _ in range(max(depth, 1)))
        while fetched := pending.popleft().result():
            pending.append(thread.submit(fetch))
            yield fetched[0]
    finally:
        thread.shutdown(cancel_futures=True)
        if isinstance(iterator, Generator):
            iterator.close()


@contextmanager
def in_background[**Arguments](
    function: Callable[Arguments, object], depth: int
) -> Iterator[Callable[Arguments, None]]:
    """Give a stand-in for `function` whose calls run in order in a thread.

    The stand-in blocks while more than `depth` calls are unfinished, and does not copy its
    arguments. Leaving the block finishes the calls, on an error or Ctrl-C too. Once a call fails
    no later one runs, and its error is raised by a later call or on leaving.
    """
    thread = ThreadPoolExecutor(1, "background")
    pending: deque[Future[None]] = deque()

    def submit(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        previous = pending[-1] if pending else None

        def call() -> None:
            if previous:
                previous.result()  # Passes an earlier failure on, instead of running after it.
            function(*args, **kwargs)

        pending.append(thread.submit(call))
        if len(pending) > max(depth, 1):
            pending.popleft().result()

    try:
        yield submit
    finally:
        try:
            if pending:
                pending[-1].result()
        finally:
            thread.shutdown(cancel_futures=True)
