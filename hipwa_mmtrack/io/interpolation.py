"""Filling the short gaps of tracks, afterwards."""

from collections.abc import Iterable, Iterator

import numpy as np

from hipwa_mmtrack.tracks import NO_DETECTION, Tracks

MAX_GAP_SECONDS = 1.0

TimedTracks = tuple[int, float, Tracks]


def fill_gaps(frames: Iterable[TimedTracks]) -> Iterator[TimedTracks]:
    """Add boxes on straight lines where a track is missing for up to MAX_GAP_SECONDS.

    Takes each frame's index, timestamp and tracks, and gives it back that much later. Filled boxes
    have score 0 and index NO_DETECTION. If `frames` fails, the waiting frames still come first.
    """
    waiting: list[tuple[int, float, list[Tracks]]] = []
    last_seen: dict[int, tuple[float, np.ndarray]] = {}
    try:
        for index, time, given in frames:
            # A line between two detections is a better guess than a hidden track's forecast.
            tracks = Tracks(*(column[given.indices != NO_DETECTION] for column in given.columns))
            while waiting and time - waiting[0][1] > MAX_GAP_SECONDS:
                yield _joined(*waiting.pop(0))
            last_seen = {k: v for k, v in last_seen.items() if time - v[0] <= MAX_GAP_SECONDS}
            for identity, box, label in zip(tracks.ids, tracks.boxes, tracks.labels, strict=True):
                start, first = last_seen.get(identity, (time, box))
                for _, between, parts in reversed(waiting):
                    if between <= start:
                        break
                    filled = first + (box - first) * (between - start) / (time - start)
                    row = identity, filled, 0.0, label, NO_DETECTION
                    parts.append(Tracks(*(np.array([value]) for value in row)))
                last_seen[identity] = time, box
            waiting.append((index, time, [tracks]))
    except Exception, KeyboardInterrupt:
        yield from (_joined(*each) for each in waiting)
        raise
    yield from (_joined(*each) for each in waiting)


def _joined(index: int, time: float, parts: list[Tracks]) -> TimedTracks:
    columns = zip(*(part.columns for part in parts), strict=True)
    return index, time, Tracks(*map(np.concatenate, columns))
