import sys
from contextlib import contextmanager

import numpy as np
import pytest

from hipwa_mmtrack import Tracker

FRAME = np.random.default_rng(0).integers(0, 256, (180, 320, 3), np.uint8)
BOXES = np.array([[20, 20, 60, 120, 0.9], [150, 30, 190, 130, 0.9]], np.float32)


@contextmanager
def watching_numba(interrupt_at=None):
    """Count numba's calls into Python, which are where a signal can reach a compiled function."""
    calls = []

    def watch(frame, event, _):
        if event == "call" and frame.f_code.co_name == "_numba_unpickle":
            calls.append(None)
            if len(calls) == interrupt_at:
                raise KeyboardInterrupt

    sys.setprofile(watch)
    try:
        yield calls
    finally:
        sys.setprofile(None)


def test_ctrl_c_in_any_compiled_function_is_a_keyboard_interrupt():
    tracker = Tracker(frame_rate=30, device="cpu")

    def third_frame(interrupt_at=None):
        tracker.reset()
        for _ in range(2):
            tracker.update(BOXES, FRAME)
        with watching_numba(interrupt_at) as calls:
            tracker.update(BOXES, FRAME)
        return len(calls)

    third_frame()  # anything still to be compiled is compiled here
    chances = third_frame()
    assert chances > 0
    for chance in range(1, chances + 1):
        with pytest.raises(KeyboardInterrupt):
            third_frame(chance)
