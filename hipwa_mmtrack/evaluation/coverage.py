"""Which track covered each true box, and where that changed.

TrackEval counts identity switches but does not say where they are. This matches boxes by CLEAR's
rule, so that the switches found are the ones counted. No score depends on it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from hipwa_mmtrack.evaluation.metrics import MATCH_THRESHOLD
from hipwa_mmtrack.evaluation.timesteps import Timesteps
from hipwa_mmtrack.io.box_files import BoxTable

MISSED = -1

# As in TrackEval, keeping the last frame's match outweighs any gain in overlap.
_CONTINUITY_BONUS = 1000


@dataclass(frozen=True)
class Switch:
    """The rows of a true identity's last box under one track and first box under another."""

    before: int
    after: int


def find_covering_tracks(truth: BoxTable, tracks: BoxTable) -> np.ndarray:
    """For each row of `truth`, the identity of the track matched to it, or `MISSED`. Shape (N,)."""
    steps = Timesteps(truth, tracks)
    covering = np.full(len(truth), MISSED)
    previous: dict[int, int] = {}
    for rows, track_ids, overlaps in zip(
        steps.split(truth, np.arange(len(truth))),
        steps.split(tracks, tracks.ids),
        steps.overlaps,
        strict=True,
    ):
        if not overlaps.size:
            continue
        true_ids = truth.ids[rows]
        expected = np.array([previous.get(identity, MISSED) for identity in true_ids])
        gains = overlaps + _CONTINUITY_BONUS * (expected[:, None] == track_ids)
        gains[overlaps < MATCH_THRESHOLD - np.finfo(float).eps] = 0
        matches = np.array(linear_sum_assignment(-gains))
        true_places, track_places = matches[:, gains[tuple(matches)] > 0]
        covering[rows[true_places]] = track_ids[track_places]
        previous = dict(zip(true_ids[true_places], track_ids[track_places], strict=True))
    return covering


def find_switches(truth: BoxTable, covering: np.ndarray) -> list[Switch]:
    """The identity switches in order of time, given the result of `find_covering_tracks`."""
    rows = np.flatnonzero(covering != MISSED)
    rows = rows[np.argsort(truth.ids[rows], kind="stable")]
    changes = np.flatnonzero((np.diff(truth.ids[rows]) == 0) & (np.diff(covering[rows]) != 0))
    switches = [Switch(int(rows[place]), int(rows[place + 1])) for place in changes]
    return sorted(switches, key=lambda switch: switch.after)
