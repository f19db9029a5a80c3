"""The frame rate, by which trackers count time where frames have no timestamps."""

import math

from hipwa_mmtrack.errors import InputError


def next_frame_rate(current: float, wanted: float | None) -> float:
    """The rate for a new video: the one that is wanted, or else the current one."""
    rate = current if wanted is None else wanted
    if not 0 < rate < math.inf:
        raise InputError(f"the frame rate must be above 0, not {rate}")
    return rate
