import threading
from itertools import count

import pytest

from hipwa_mmtrack.io.prefetch import in_background, prefetch


def test_prefetch_keeps_order_and_empty_items():
    assert list(prefetch([3, None, 0, [], 1], depth=2)) == [3, None, 0, [], 1]


def test_prefetch_raises_after_the_items_before_the_error():
    items = prefetch((6 // number for number in (1, 2, 0, 3)), depth=8)
    assert [next(items), next(items)] == [6, 3]
    with pytest.raises(ZeroDivisionError):
        next(items)


def test_prefetch_runs_ahead_by_its_depth_and_stops_when_closed():
    events, ahead = [], threading.Event()

    def endless():
        try:
            for number in count():
                events.append(number)
                if number == 3:
                    ahead.set()
                yield number
        finally:
            events.append("closed")

    threads = set(threading.enumerate())
    source = endless()
    items = prefetch(source, depth=3)
    assert next(items) == 0
    assert ahead.wait(30)
    items.close()
    assert events == [0, 1, 2, 3, "closed"]
    assert set(threading.enumerate()) <= threads


def test_background_calls_run_in_order_in_another_thread_and_never_pile_up():
    done = []
    with in_background(lambda number: done.append((number, threading.get_ident())), 2) as submit:
        for number in range(50):
            submit(number)
            assert number + 1 - len(done) <= 2
    numbers, threads = zip(*done, strict=True)
    assert numbers == tuple(range(50))
    assert threading.get_ident() not in threads


def test_background_calls_finish_after_an_interrupt():
    done, release = [], threading.Event()
    with (
        pytest.raises(KeyboardInterrupt),
        in_background(lambda number: release.wait(30) and done.append(number), 8) as submit,
    ):
        for number in range(5):
            submit(number)
        release.set()
        raise KeyboardInterrupt
    assert done == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("depth", [1, 8])
def test_a_background_failure_is_raised_and_no_later_call_runs(depth):
    done = []
    with (
        pytest.raises(ZeroDivisionError),
        in_background(lambda number: done.append(6 // number), depth) as submit,
    ):
        for number in (1, 2, 0, 3, 6):
            submit(number)
    assert done == [6, 3]
