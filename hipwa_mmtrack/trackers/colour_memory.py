"""What each track remembers of its colours, and what the colour term is told about a pair."""

import numpy as np
import torch

from hipwa_mmtrack.compiled import compiled, compiled_sum
from hipwa_mmtrack.trackers.colour_signatures import BINS, STRIPES, Signatures

# A track keeps a running mean of its signatures for each of these time scales, in seconds: its
# last sight, its present look, and its look since before any recent swap.
_TIME_SCALES = np.array([0.02, 0.4, 5.0], np.float32)
# The means fade by no more than this many seconds at once, so that they outlast an occlusion.
_MAX_FADE = 0.2
_SCALES = len(_TIME_SCALES)
# The whole box, its upper half and its lower half, as sums of stripes.
_HALVES = np.repeat(np.array([[1, 1, 0], [1, 0, 1]], np.float32), STRIPES // 2, axis=0)
# The distances to expect before any were measured: to a track's own detections, and to others.
_OWN, _STRANGER = -1.0, 1.0
# Running means of distances cover about this many pairs.
_TRACK_PAIRS, _SCENE_PAIRS = 15, 300
_TINY = 1e-9

FEATURE_COUNT = 6 * _SCALES + 13


class ColourMemory:
    """One row for each track. For each frame with an image, call `compare` and then `observe`.

    Distances mean little alone: a team in one kit is alike throughout, and so is a grey video.
    So the memory also learns how far a track's own detections, and other objects, usually are.
    """

    def __init__(self) -> None:
        # Each mean is kept as a direction, and the summed weight that it stands for.
        self._means = np.zeros((0, _SCALES, STRIPES, BINS), np.float32)
        self._state = np.zeros(
            0,
            [
                ("weights", np.float32, (_SCALES, STRIPES)),
                ("seen", np.float32, (_SCALES, STRIPES)),
                ("sightings", np.float32),
                ("own", np.float32, (_SCALES,)),
                ("change", np.float32),  # from the slowest mean to the present look
            ],
        )
        self._scene = np.repeat(np.array([[_OWN], [_STRANGER]], np.float32), _SCALES, axis=1)
        self._scene_pairs = np.ones(2)
        self._compared: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    @property
    def known(self) -> np.ndarray:
        """(T,) which tracks have been seen in an image."""
        return self._state["sightings"] > 0

    def start(self, count: int) -> None:
        """Append tracks."""
        new = np.zeros(count, self._state.dtype)
        new["own"] = self._scene[0]
        self._state = np.concatenate([self._state, new], dtype=new.dtype)
        self._means = np.pad(self._means, [(0, count), (0, 0), (0, 0), (0, 0)])

    def keep(self, kept: np.ndarray) -> None:
        self._state, self._means = self._state[kept], self._means[kept]

    def compare(
        self, signatures: Signatures, tracks: np.ndarray, detections: np.ndarray
    ) -> np.ndarray:
        """The (E, FEATURE_COUNT) features of pairs of a track and a detection."""
        state, seen = self._state[tracks], signatures.seen[detections]
        products = _stripe_products(self._means, signatures.stripes, tracks, detections)
        both_seen = state["seen"] * seen[:, None]
        distances = _distance((products * both_seen) @ _HALVES, both_seen @ _HALVES)
        self._compared = tracks, detections, distances[..., 0]

        everyone = self._slow_distances(signatures)
        return np.column_stack(
            [
                distances.reshape(len(tracks), -1),
                state["own"],
                np.broadcast_to(self._scene.ravel(), (len(tracks), 2 * _SCALES)),
                *_among_rivals(everyone, tracks, detections),
                *_among_rivals(everyone.T, detections, tracks),
                seen @ _HALVES[:, 1:] * (4 / STRIPES),
                state["seen"].mean(2) * 2,
                np.log1p(state["weights"][:, -1] @ _HALVES[:, 1:]) / 3,
                np.log1p(np.minimum(state["sightings"], 200)) / 3,
                state["change"],
            ]
        )

    def observe(
        self, signatures: Signatures, owners: np.ndarray, scores: np.ndarray, gaps: np.ndarray
    ) -> None:
        """Add each of N signatures to the track in `owners`, where that is not -1.

        Args:
            scores: (N,) of the detections.
            gaps: (T,) the seconds since each track's last detection.
        """
        if self._compared is not None:
            self._note_distances(owners, *self._compared)
            self._compared = None
        columns = (owners >= 0).nonzero()[0]
        rows = owners[columns]
        state, seen = self._state[rows], signatures.seen[columns, None]
        # What is half hidden shows someone else's colours too, and counts for much less.
        weights = (seen * scores[columns, None, None]) ** 2 + _TINY
        fade = np.exp(-np.minimum(gaps[rows], _MAX_FADE)[:, None] / _TIME_SCALES)
        state["weights"] = state["weights"] * fade[..., None] + weights
        shares = (weights / state["weights"]).astype(np.float32)
        state["seen"] += shares * (seen - state["seen"])
        state["sightings"] += 1
        products = _blend(self._means, signatures.stripes, shares, rows, columns)
        both_seen = state["seen"][:, -2] * state["seen"][:, -1]
        state["change"] = _distance((products * both_seen).sum(1), both_seen.sum(1))
        self._state[rows] = state

    def _slow_distances(self, signatures: Signatures) -> np.ndarray:
        """(T, N) from every track's slowest mean to every detection."""
        seen = self._state["seen"][:, -1]
        # In torch, since NumPy's BLAS would start a second set of threads.
        means, stripes, seen_of_tracks, seen_now = (
            torch.from_numpy(each).flatten(1)
            for each in (
                self._means[:, -1] * seen[..., None],
                signatures.stripes * signatures.seen[..., None],
                seen.copy(),
                signatures.seen,
            )
        )
        return _distance((means @ stripes.T).numpy(), (seen_of_tracks @ seen_now.T).numpy())

    def _note_distances(
        self, owners: np.ndarray, tracks: np.ndarray, detections: np.ndarray, distances: np.ndarray
    ) -> None:
        owner, known = owners[detections], self.known[tracks]
        own, stranger = known & (owner == tracks), known & (owner != tracks) & (owner >= 0)
        for kind, chosen in enumerate((own, stranger)):
            if count := np.count_nonzero(chosen):
                self._scene_pairs[kind] = min(self._scene_pairs[kind], _SCENE_PAIRS) + count
                share = count / self._scene_pairs[kind]
                self._scene[kind] += share * (distances[chosen].mean(0) - self._scene[kind])
        rows = tracks[own]
        rate = 1 / np.minimum(self._state["sightings"][rows, None] + 1, _TRACK_PAIRS)
        self._state["own"][rows] += rate * (distances[own] - self._state["own"][rows])


def _distance(products: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From summed products and their weights: about -3 for the same colours, 2 for none shared."""
    return np.log(np.maximum(1 - products / (weights + _TINY), 0) + 0.005) + 2


def _among_rivals(
    distances: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair: the smallest of its row's other distances, and the row's mean."""
    padded = np.column_stack([distances, np.full(len(distances), 2, np.float32)])
    ordered = np.partition(padded, 1, axis=1)
    is_best = distances[rows, columns] <= ordered[rows, 0]
    return ordered[rows, is_best.astype(int)], padded.mean(1)[rows]


@compiled
def _stripe_products(
    means: np.ndarray, stripes: np.ndarray, tracks: np.ndarray, detections: np.ndarray
) -> np.ndarray:
    """(E, scales, stripes), without a copy of each pair's histograms."""
    products = np.empty((len(tracks), means.shape[1], means.shape[2]), np.float32)
    for pair in range(len(tracks)):
        for scale in range(means.shape[1]):
            for stripe in range(means.shape[2]):
                mean = means[tracks[pair], scale, stripe]
                products[pair, scale, stripe] = _dot(mean, stripes[detections[pair], stripe])
    return products


@compiled
def _blend(
    means: np.ndarray,
    stripes: np.ndarray,
    shares: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """Turn the means towards the new stripes, and give the products of the two slowest means."""
    products = np.empty((len(rows), means.shape[2]), np.float32)
    for index, row in enumerate(rows):
        for stripe in range(means.shape[2]):
            new = stripes[columns[index], stripe]
            for scale in range(means.shape[1]):
                mean, share = means[row, scale, stripe], shares[index, scale, stripe]
                for place in range(len(mean)):
                    mean[place] += share * (new[place] - mean[place])
                to_unit = np.float32(_dot(mean, mean) ** -0.5)
                for place in range(len(mean)):
                    # Dropping what has faded keeps the arithmetic clear of slow subnormal numbers.
                    mean[place] = mean[place] * to_unit if mean[place] > _TINY else np.float32(0)
            products[index, stripe] = _dot(means[row, -2, stripe], means[row, -1, stripe])
    return products


@compiled_sum
def _dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = np.float32(0)
    for place in range(len(a)):
        total += a[place] * b[place]
    return total
