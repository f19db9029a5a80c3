"""The life of a track: when it starts, is shown, gets its identity, and ends."""

from typing import NamedTuple

import numpy as np

from hipwa_mmtrack.compiled import compiled, compiled_tuple

_UNCONFIRMED = 0
# A frame often falls on a time limit itself, where the rounding of clocks must not decide.
_CLOCK_SLACK = 1e-3
_TRACK = np.dtype(
    [
        ("id", np.int64),
        ("label", np.int64),
        ("last_frame", np.int64),
        ("last_time", float),
        ("last_strong", float),  # when it last took a detection that could start a track
    ]
)


class ShowRule(NamedTuple):
    """The settings of `SlidingWindowTracker` of these names."""

    birth_score: float
    confirm_score: float
    show_threshold: float
    weak_seconds: float


class Roster:
    """One row for each track, and the clock. Identities count from 1."""

    def __init__(self) -> None:
        self.tracks = np.zeros(0, _TRACK)
        self.frame, self.time = -1, 0.0
        self.step = 0.0  # the seconds since the frame before
        self._next_id = 1

    def __len__(self) -> int:
        return len(self.tracks)

    def advance(self, time: float, lost_seconds: float, lost_frames: float) -> np.ndarray:
        """Move to the next frame. Returns (T,) which tracks have not been lost for longer."""
        self.step = float(time) - self.time if self.frame >= 0 else 0.0
        self.frame, self.time = self.frame + 1, float(time)
        return _alive(self.tracks, self.frame, self.time, float(lost_seconds), float(lost_frames))

    def weak_for(self, weak_seconds: float) -> np.ndarray:
        """(T,) the seconds since each track's last strong detection; inf if it may not be shown."""
        return _weak_for(self.tracks, self.time, float(weak_seconds))

    def keep(self, kept: np.ndarray) -> None:
        self.tracks = self.tracks[kept]

    def start(self, labels: np.ndarray) -> np.ndarray:
        """Append tracks that have no identity yet, and return their rows."""
        new = np.zeros(len(labels), _TRACK)
        new["label"], new["last_frame"], new["last_time"] = labels, -1, self.time
        self.tracks = np.concatenate([self.tracks, new], dtype=_TRACK)
        return np.arange(len(self) - len(new), len(self))

    def record(
        self, owners: np.ndarray, quality: np.ndarray, real: np.ndarray, rule: ShowRule
    ) -> np.ndarray:
        """Note which track took each of N detections, with -1 for none.

        Args:
            quality: (N, 3), from `detection_quality`.
            real: (T, N) how likely a detection is real if it continues a track.

        Returns:
            (N,) the identity to show each detection with, or 0 to hide it.
        """
        ids, self._next_id = _record(
            self.tracks,
            owners,
            quality,
            real,
            self.frame,
            self.time,
            self._next_id,
            *map(float, rule),
        )
        return ids


@compiled
def _alive(
    tracks: np.ndarray, frame: int, time: float, lost_seconds: float, lost_frames: float
) -> np.ndarray:
    alive = np.empty(len(tracks), np.bool_)
    for row, track in enumerate(tracks):
        missed = frame - track["last_frame"] - 1
        in_time = time - track["last_time"] <= lost_seconds + _CLOCK_SLACK and missed <= lost_frames
        # However slow the video, a track reaches the next frame.
        alive[row] = missed == 0 or (in_time and track["id"] != _UNCONFIRMED)
    return alive


@compiled
def _weak_for(tracks: np.ndarray, time: float, weak_seconds: float) -> np.ndarray:
    seconds = np.full(len(tracks), np.inf)
    for row, track in enumerate(tracks):
        if track["id"] != _UNCONFIRMED and _lately_strong(track, time, weak_seconds):
            seconds[row] = time - track["last_strong"]
    return seconds


@compiled
def _lately_strong(track: np.void, time: float, weak_seconds: float) -> bool:
    return time - track["last_strong"] <= weak_seconds + _CLOCK_SLACK


@compiled_tuple
def _record(
    tracks: np.ndarray,
    owners: np.ndarray,
    quality: np.ndarray,
    real: np.ndarray,
    frame: int,
    time: float,
    next_id: int,
    birth_score: float,
    confirm_score: float,
    show_threshold: float,
    weak_seconds: float,
) -> tuple[np.ndarray, int]:
    ids = np.zeros(len(owners), np.int64)
    for column, row in enumerate(owners):
        if row < 0:
            continue
        track, score = tracks[row], quality[column, 0]
        if score > birth_score:
            track["last_strong"] = time
        if track["last_frame"] < 0:
            shown = frame == 0
        else:
            shown = _lately_strong(track, time, weak_seconds) and real[row, column] > show_threshold
        track["last_frame"], track["last_time"] = frame, time
        if shown or score > confirm_score:
            if track["id"] == _UNCONFIRMED:
                track["id"] = next_id
                next_id += 1
            ids[column] = track["id"]
    return ids, next_id
