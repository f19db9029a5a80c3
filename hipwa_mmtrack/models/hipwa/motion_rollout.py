"""Examples for a learned term, from running the tracker on detections whose identity is known."""

from collections import Counter, deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hipwa_mmtrack.models.hipwa.losses import UNASSOCIATED
from hipwa_mmtrack.models.hipwa.motion import MotionTerm
from hipwa_mmtrack.trackers.matching import match, rank_detections
from hipwa_mmtrack.trackers.motion_features import Pairs
from hipwa_mmtrack.trackers.sliding_window import SlidingWindowTracker
lazy from hipwa_mmtrack.datasets.box_episodes import Episode


class Example(NamedTuple):
    """One frame's candidate pairs; (E,) which are right, and which have a real detection."""

    pairs: Pairs
    right: np.ndarray
    real: np.ndarray


@dataclass(eq=False)
class RolloutTracker(SlidingWindowTracker):
    """A tracker that knows the answers, and notes each question that one of its terms is asked.

    Attributes:
        taught: That term.
        label_length: A track stands for the commonest identity among this many of its last
            detections. After a brief swap, the right move is then to swap back.
        prefer_older: Of two tracks that stand for one object, only the one that has followed it
            longer is right. A lost track then takes its object back from the one that replaced it.
    """

    taught: MotionTerm | None = None
    label_length: int = 15
    prefer_older: bool = False

    def run(self, episode: Episode, guided: bool) -> list[Example]:
        """Track an episode: if `guided`, with the right matches rather than the network's."""
        self.reset()
        self._guided = guided
        self._examples: list[Example] = []
        self._seen: list[deque[int]] = []
        self._identities: list[int] = []
        images = iter(episode.images or ())
        for frame, time in zip(episode.detections, episode.timestamps, strict=True):
            unlabelled = frame * [1, 1, 1, 1, 1, 0]
            self._true_ids = frame[rank_detections(unlabelled, self.min_score), 5].astype(int)
            self.update(unlabelled, next(images, None), time)
        return self._examples

    def _ask(self, term: MotionTerm, pairs: Pairs) -> np.ndarray:
        if term is self.taught:
            right = self._right_pairs()[pairs.tracks, pairs.detections]
            compact = pairs._replace(features=pairs.features.astype(np.float16))
            real = self._true_ids[pairs.detections] != UNASSOCIATED
            self._examples.append(Example(compact, right, real))
        return super()._ask(term, pairs)

    def _right_pairs(self) -> np.ndarray:
        """(T, N): whether a track and a detection are the same object."""
        same = np.array(self._identities, int)[:, None] == self._true_ids
        same &= self._true_ids != UNASSOCIATED
        if self.prefer_older and same.size:
            counts = np.array(list(map(deque.count, self._seen, self._identities, strict=True)))
            same &= np.arange(len(same))[:, None] == (same * counts[:, None]).argmax(0)
        return same

    def _match(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._guided:
            return match(self._right_pairs() * (1 + probabilities), 0)
        return super()._match(probabilities)

    def _keep_tracks(self, kept: np.ndarray) -> None:
        super()._keep_tracks(kept)
        self._seen = [self._seen[row] for row in kept.nonzero()[0]]
        self._identities = [self._identities[row] for row in kept.nonzero()[0]]

    def _record(self, owners: np.ndarray, quality: np.ndarray, real: np.ndarray) -> np.ndarray:
        while len(self._seen) < len(self._roster):
            self._seen.append(deque(maxlen=self.label_length))
            self._identities.append(UNASSOCIATED)
        for row, identity in zip(owners.tolist(), self._true_ids.tolist(), strict=True):
            if row >= 0 and identity != UNASSOCIATED:
                self._seen[row].append(identity)
                if identity != self._identities[row]:
                    self._identities[row] = Counter(self._seen[row]).most_common(1)[0][0]
        return super()._record(owners, quality, real)
