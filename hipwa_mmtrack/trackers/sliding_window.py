"""HiPWA's online tracker."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real

import numpy as np
import torch
from mmdet.registry import MODELS
from torch import Tensor

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.models.hipwa.colour import ColourTerm
from hipwa_mmtrack.models.hipwa.estimator import BoxEstimator
from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead
from hipwa_mmtrack.models.hipwa.losses import log_probabilities
from hipwa_mmtrack.models.hipwa.motion import MotionTerm, rival_groups
from hipwa_mmtrack.models.parts import load_part
from hipwa_mmtrack.trackers.camera import CameraMotion
from hipwa_mmtrack.trackers.clock import next_frame_rate
from hipwa_mmtrack.trackers.colour_memory import ColourMemory
from hipwa_mmtrack.trackers.colour_signatures import Signatures, colour_signatures
from hipwa_mmtrack.trackers.estimate_features import Subjects, find_subjects
from hipwa_mmtrack.trackers.estimates import estimate_tracks
from hipwa_mmtrack.trackers.matching import match, rank_detections
from hipwa_mmtrack.trackers.motion_features import Pairs, candidate_pairs
from hipwa_mmtrack.trackers.motion_history import MotionHistory
from hipwa_mmtrack.trackers.pair_probabilities import pair_probabilities
from hipwa_mmtrack.trackers.quality import detection_quality
from hipwa_mmtrack.trackers.roster import Roster, ShowRule
from hipwa_mmtrack.trackers.score_stretch import ScoreStretch
from hipwa_mmtrack.trackers.sudden_growth import sudden_growth
from hipwa_mmtrack.trackers.token_window import TokenWindow
from hipwa_mmtrack.tracks import Tracks

_BIRTH_SCORE = 0.65


@MODELS.register_module()
@dataclass(eq=False)
class SlidingWindowTracker:
    """Matches each frame's detections to the tracks, by appearance, by motion or by both.

    The defaults are those of the shipped tracker, but that it weighs appearance less.
    configs/_base_/paper_tracker.py has the paper's.

    Attributes:
        head: Scores appearance. `HiPWA` passes its own.
        motion: Scores motion. With neither network, the shipped motion term and estimator load.
        window: The frames whose tokens a detection is scored against, with its own.
        match_threshold: The probability above which a pair may match, beta in the paper. Raising
            it gives fewer wrong matches, and more broken tracks.
        min_score: Detections at or below this are ignored.
        birth_score: Detections at or below this may continue a track, but not start one. Raising
            it gives fewer false tracks, and later true ones. The default is held against the
            stretched scores, and any other value against the detector's own.
        confirm_score: Detections above this are always shown, as are all that start a track in a
            video's first frame. A track that has not been shown yet is dropped at its first miss.
        show_threshold: Any other detection is shown if it continues a track, and the networks
            find it real with a probability above this. Raising it hides more doubtful boxes.
        lost_seconds: How long a lost track is kept. With None, until it leaves the window.
        weak_seconds: How long a track is still shown after its last detection above `birth_score`.
            A thing that once looked like an object would otherwise be shown for ever.
        memory: How many tokens a track's mean key from before the window counts for.
        camera_motion: Whether to remove the camera's motion from the histories, given frames.
        appearance_weight: The weight of the appearance logit beside the motion logit.
        appearance_offset: Added to that logit first. Alone it is a strict judge of a whole frame,
            and beside motion it judges only a few near pairs.
        clear_overlap: Beside motion, appearance counts only for detections above `birth_score`
            that overlap no other by this IoU. A shared box shows whoever is in front.
        frame_rate: Frames per second, for frames that come with no timestamp.
        colour: Revises the motion term's logits by the boxes' colours, given frames.
        colour_weight: The share of that revision that is made. The term learns from painted
            frames, and is too sure of itself in real ones.
        context_step: A banded head attends to one frame of the window in this many. Neighbouring
            frames say nearly the same, and the clips that it trains on skip frames too.
        estimator: Gives `Tracks.estimates`. It has no say in the matching.
        estimate_boxes: Whether to use it.
        hidden_threshold: A hidden track is estimated if its box is expected to overlap its object
            by more than this IoU. With 1, none is.
        max_stretch: Until a detection scores 0.9, the scores are stretched towards that, by this
            factor at most. So by default nothing starts a track that is likelier false than real.
        growth_weight: How much a detection above `birth_score` loses from its logit for being
            suddenly taller than the track, in a scene whose heights are steady.
    """

    head: GlobalAssociationHead | None = field(default=None, repr=False)
    motion: MotionTerm | None = field(default=None, repr=False)
    window: int = 24
    match_threshold: float = 0.25
    min_score: float = 0.1
    birth_score: float = _BIRTH_SCORE
    confirm_score: float = 0.9
    show_threshold: float = 0.5
    lost_seconds: float | None = 2.0
    weak_seconds: float = 1.0
    memory: int = 8
    camera_motion: bool = True
    appearance_weight: float = 0.5
    appearance_offset: float = 3.0
    clear_overlap: float = 0.2
    frame_rate: float = 30.0
    colour: ColourTerm | None = field(default=None, repr=False)
    colour_weight: float = 0.6
    context_step: int = 5
    estimator: BoxEstimator | None = field(default=None, repr=False)
    estimate_boxes: bool = True
    hidden_threshold: float = 0.45
    max_stretch: float = 1.3
    growth_weight: float = 1.0

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if each.default is not None and not isinstance(value, Real | None):
                raise InputError(f"the tracker's {each.name} must be a number, not {value!r}")
        if self.window < 2:
            raise InputError(f"the window must be at least 2 frames, not {self.window}")
        if not isinstance(self.context_step, Integral) or self.context_step < 1:
            raise InputError(f"context_step must be a whole number from 1, not {self.context_step}")
        if self.max_stretch is None or not 1 <= self.max_stretch < math.inf:
            raise InputError(f"max_stretch must be a number from 1, not {self.max_stretch}")
        if self.head is None and self.motion is None:
            self.motion, self.estimator = MotionTerm().eval(), BoxEstimator().eval()
            load_part(self.motion, "motion", "shipped://motion")
            load_part(self.estimator, "estimator", "shipped://estimator")
        self.reset()

    def reset(self, frame_rate: float | None = None) -> None:
        """Start a new video, whose identities count from 1."""
        self.frame_rate = next_frame_rate(self.frame_rate, frame_rate)
        self._roster = Roster()
        self._history = MotionHistory()
        self._camera = CameraMotion()
        self._stretch = ScoreStretch(self.max_stretch)
        self._tokens: TokenWindow | None = None
        self._colours: ColourMemory | None = None

    @torch.inference_mode()
    def update(
        self,
        detections: np.ndarray,
        image: np.ndarray | None = None,
        timestamp: float | None = None,
        encode: Callable[[np.ndarray], Tensor] | None = None,
    ) -> Tracks:
        """Track the next frame.

        Args:
            detections: (N, 6) xyxy, score and label.
            image: The BGR frame, for its colours and the camera's motion.
            timestamp: Seconds. None is one frame after the last.
            encode: Gives the (n, D) tokens of some rows of `detections`.
        """
        if encode is None and self.motion is None:
            raise InputError("this config tracks by appearance alone, so it needs frames")
        roster = self._roster
        time = roster.time + 1 / self.frame_rate if timestamp is None else timestamp
        if roster.frame >= 0 and time < roster.time:
            raise InputError(f"timestamp {time} is before the last one, {roster.time}")
        order = rank_detections(detections, self.min_score)
        kept = detections[order].astype(float, copy=False)
        boxes, labels = kept[:, :4].copy(), kept[:, 5].astype(np.int64)
        if len(kept):
            self._stretch.update(kept[0, 4])
        quality = detection_quality(kept, self._stretch.factor)
        tokens = encode(kept) if encode is not None and len(kept) else None
        signatures = None
        if self.colour is not None and image is not None and len(kept):
            signatures = colour_signatures(image, kept)

        self._advance(time)
        if self.camera_motion and self.motion is not None:
            transform = self._camera.update(image, boxes)
            if transform is not None:
                self._history.move_with_camera(transform)
        forecasts = self._history.forecast(time)
        probabilities, real = self._probabilities(
            boxes, labels, quality, forecasts, tokens, signatures
        )
        rows, columns = self._match(probabilities)

        owners = np.full(len(kept), -1)
        owners[columns] = rows
        self._history.observe(owners, boxes, quality, forecasts, probabilities, time, roster.step)
        if len(born := ((owners < 0) & self._is_strong(quality)).nonzero()[0]):
            owners[born] = self._start_tracks(boxes[born], labels[born], quality[born])
        if tokens is not None:
            self._token_window().assign(np.where(self._in_clear_view(quality), owners, -1))
        if signatures is not None:
            gaps = time - roster.tracks["last_time"]
            self._colour_memory().observe(signatures, owners, quality[:, 0], gaps)
        ids = self._record(owners, quality, real)

        shown = ids.nonzero()[0]
        shown = shown[order[shown].argsort()]
        tracks = Tracks(ids[shown], boxes[shown], kept[shown, 4], labels[shown], order[shown])
        if self.estimator is None or not self.estimate_boxes or not len(shown):
            return tracks
        histories = self._history.state, self._history.forecast(time), self._history.extent
        found = boxes, quality, owners, shown
        weak_for = roster.weak_for(self.weak_seconds)
        subjects = Subjects(*find_subjects(*histories, weak_for, *found, roster.time, roster.step))
        return Tracks(*tracks.columns, _estimates=self._estimate(subjects, tracks))

    def _advance(self, time: float) -> None:
        """Move the clock, and drop the tracks that have been lost for too long."""
        seconds, frames = self.lost_seconds, math.inf
        if seconds is None:
            seconds, frames = math.inf, self.window - 2
        alive = self._roster.advance(time, seconds, frames)
        if np.count_nonzero(alive) < len(alive):
            self._keep_tracks(alive)
        if self._tokens is not None:
            self._tokens.advance()

    def _probabilities(
        self,
        boxes: np.ndarray,
        labels: np.ndarray,
        quality: np.ndarray,
        forecasts: np.ndarray,
        tokens: Tensor | None,
        signatures: Signatures | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Two (T, N): how likely each track is each detection, and the detection then real."""
        if tokens is not None:
            appearance, has_tokens = (each.cpu() for each in self._token_window().score(tokens))
        if len(self._roster) == 0 or len(boxes) == 0:
            nothing = np.zeros((len(self._roster), len(boxes)), np.float32)
            return nothing, nothing
        same_class = labels[:, None] == self._roster.tracks["label"]
        if self.motion is None:
            allowed = appearance.masked_fill(torch.from_numpy(~same_class.T), -torch.inf)
            always_real = np.ones(allowed.shape, np.float32)
            return log_probabilities(allowed)[:, :-1].exp().numpy(), always_real

        time = self._roster.time
        pairs = candidate_pairs(self._history, forecasts, boxes, quality, same_class, time)
        logits = self._pair_logits(pairs, signatures)
        if self.growth_weight:
            strong = self._is_strong(quality)
            growth = sudden_growth(self._history.state, forecasts, boxes, strong, *pairs[:2], time)
            logits[:, :2] -= self.growth_weight * growth[:, None]
        if tokens is not None:
            trusted = has_tokens.numpy()[:, None] & self._in_clear_view(quality)
            term = self.appearance_weight * (appearance.numpy() + self.appearance_offset) * trusted
            logits[:, :2] += term[pairs.tracks, pairs.detections, None]
        matching, real = pair_probabilities(logits, *pairs[:2], same_class.shape[::-1])
        return matching, real

    def _strong_score(self) -> float:
        """`birth_score` among the stretched scores. One that was chosen suits its detector."""
        chosen = self.birth_score != _BIRTH_SCORE
        return self.birth_score * (self._stretch.factor if chosen else 1)

    def _is_strong(self, quality: np.ndarray) -> np.ndarray:
        """(N,) which detections could start a track."""
        return quality[:, 0] > self._strong_score()

    def _in_clear_view(self, quality: np.ndarray) -> np.ndarray:
        """(N,) which detections' appearance to go by. With no motion term, there is no choice."""
        if self.motion is None:
            return np.ones(len(quality), bool)
        return self._is_strong(quality) & (quality[:, 1] < self.clear_overlap)

    def _pair_logits(self, pairs: Pairs, signatures: Signatures | None) -> np.ndarray:
        """(E, 3), by motion and then by colour."""
        assert self.motion is not None
        if not len(pairs.tracks):
            return np.zeros((0, 3), np.float32)
        logits = self._ask(self.motion, pairs)
        if self.colour is None or signatures is None:
            return logits
        memory = self._colour_memory()
        colours = memory.compare(signatures, pairs.tracks, pairs.detections)
        features = self.colour.join(pairs.features, colours, logits)
        revised = self._ask(self.colour, pairs._replace(features=features))
        logits += self.colour_weight * memory.known[pairs.tracks, None] * (revised - logits)
        return logits

    def _ask(self, term: MotionTerm, pairs: Pairs) -> np.ndarray:
        device = term.output.weight.device
        features, groups = pairs.features, rival_groups(pairs.tracks, pairs.detections)
        logits = term(torch.from_numpy(features).to(device), torch.from_numpy(groups).to(device))
        return logits.cpu().numpy()

    def _match(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return match(probabilities, self.match_threshold)

    def _estimate(self, subjects: Subjects, shown: Tracks) -> Tracks:
        assert self.estimator is not None
        roster = self._roster.tracks
        return estimate_tracks(self.estimator, subjects, roster, shown, self.hidden_threshold)

    def _token_window(self) -> TokenWindow:
        """Made on first use, when the head is on the device that it will run on."""
        if self._tokens is None:
            assert self.head is not None
            self._tokens = TokenWindow(self.head, self.window, self.memory, self.context_step)
            self._tokens.start(len(self._roster))
            self._tokens.advance()
        return self._tokens

    def _colour_memory(self) -> ColourMemory:
        """Made on first use, so that boxes alone pay nothing for it."""
        if self._colours is None:
            self._colours = ColourMemory()
            self._colours.start(len(self._roster))
        return self._colours

    def _start_tracks(
        self, boxes: np.ndarray, labels: np.ndarray, quality: np.ndarray
    ) -> np.ndarray:
        """Append tracks, and return their rows."""
        self._history.start(boxes, quality, self._roster.time)
        for memory in (self._tokens, self._colours):
            if memory is not None:
                memory.start(len(boxes))
        return self._roster.start(labels)

    def _keep_tracks(self, kept: np.ndarray) -> None:
        for memory in (self._roster, self._history, self._tokens, self._colours):
            if memory is not None:
                memory.keep(kept)

    def _record(self, owners: np.ndarray, quality: np.ndarray, real: np.ndarray) -> np.ndarray:
        confirm_score = self.confirm_score * self._stretch.factor
        rule = ShowRule(self._strong_score(), confirm_score, self.show_threshold, self.weak_seconds)
        return self._roster.record(owners, quality, real, rule)
