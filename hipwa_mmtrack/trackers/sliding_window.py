"""HiPWA's online tracker."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Real

import numpy as np
import torch
from mmdet.registry import MODELS
from torch import Tensor

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.geometry import crowding
from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead
from hipwa_mmtrack.models.hipwa.losses import log_probabilities
from hipwa_mmtrack.models.hipwa.motion import MotionTerm
from hipwa_mmtrack.models.parts import load_part
from hipwa_mmtrack.trackers.camera import CameraMotion
from hipwa_mmtrack.trackers.clock import next_frame_rate
from hipwa_mmtrack.trackers.matching import match, rank_detections
from hipwa_mmtrack.trackers.motion_features import Pairs, candidate_pairs
from hipwa_mmtrack.trackers.motion_history import MotionHistory
from hipwa_mmtrack.trackers.token_window import TokenWindow
from hipwa_mmtrack.tracks import Tracks

_UNCONFIRMED = 0
# A frame often falls on a time limit itself, where the rounding of clocks must not decide.
_CLOCK_SLACK = 1e-3
_TRACK = np.dtype(
    [("id", np.int64), ("label", np.int64), ("last_frame", np.int64), ("last_strong", float)]
)


@MODELS.register_module()
@dataclass(eq=False)
class SlidingWindowTracker:
    """Matches each frame's detections to the tracks, by appearance, by motion or by both.

    The defaults are those of the shipped tracker. configs/_base_/paper_tracker.py has the paper's.

    Attributes:
        head: Scores appearance. `HiPWA` passes its own.
        motion: Scores motion. With neither network, the shipped motion term is loaded.
        window: The frames whose tokens a detection is scored against, with its own.
        match_threshold: The probability above which a pair may match, beta in the paper. Raising
            it gives fewer wrong matches, and more broken tracks.
        min_score: Detections at or below this are ignored.
        birth_score: Detections at or below this may continue a track, but not start one. Raising
            it gives fewer false tracks, and later true ones.
        confirm_score: Detections above this are always shown, as are all that start a track in a
            video's first frame. A track that has not been shown yet is dropped at its first miss.
        show_threshold: Any other detection is shown if it continues a track, and the motion term
            finds it real with a probability above this. Raising it hides more doubtful boxes.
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
    """

    head: GlobalAssociationHead | None = field(default=None, repr=False)
    motion: MotionTerm | None = field(default=None, repr=False)
    window: int = 24
    match_threshold: float = 0.25
    min_score: float = 0.1
    birth_score: float = 0.65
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

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if each.default is not None and not isinstance(value, Real | None):
                raise InputError(f"the tracker's {each.name} must be a number, not {value!r}")
        if self.window < 2:
            raise InputError(f"the window must be at least 2 frames, not {self.window}")
        if self.head is None and self.motion is None:
            self.motion = MotionTerm().eval()
            load_part(self.motion, "motion", "shipped://motion")
        self.reset()

    def reset(self, frame_rate: float | None = None) -> None:
        """Start a new video, whose identities count from 1."""
        self.frame_rate = next_frame_rate(self.frame_rate, frame_rate)
        self._frame, self._time, self._next_id = -1, 0.0, 1
        self._tracks = np.zeros(0, _TRACK)
        self._history = MotionHistory()
        self._camera = CameraMotion()
        self._tokens: TokenWindow | None = None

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
            image: The BGR frame, for the camera's motion.
            timestamp: Seconds. None is one frame after the last.
            encode: Gives the (n, D) tokens of some rows of `detections`.
        """
        if encode is None and self.motion is None:
            raise InputError("this config tracks by appearance alone, so it needs frames")
        time = self._time + 1 / self.frame_rate if timestamp is None else timestamp
        if self._frame >= 0 and time < self._time:
            raise InputError(f"timestamp {time} is before the last one, {self._time}")
        order = rank_detections(detections, self.min_score)
        kept = detections[order]
        boxes, labels = kept[:, :4], kept[:, 5].astype(np.int64)
        tokens = encode(kept) if encode is not None and len(kept) else None

        self._advance(time)
        if self.camera_motion and self.motion is not None:
            transform = self._camera.update(image, boxes)
            if transform is not None:
                self._history.move_with_camera(transform)
        quality = np.concatenate([kept[:, 4:5], crowding(boxes)], axis=1)
        forecasts = self._history.forecast(time)
        probabilities, real = self._probabilities(boxes, labels, quality, forecasts, tokens)
        rows, columns = self._match(probabilities)

        self._history.observe(rows, boxes[columns], quality[columns], forecasts[rows], time)
        owners = np.full(len(kept), -1)
        owners[columns] = rows
        sure, strong = kept[:, 4] > self.confirm_score, kept[:, 4] > self.birth_score
        weak_for = time - self._tracks["last_strong"][rows]
        lately_strong = strong[columns] | (weak_for <= self.weak_seconds + _CLOCK_SLACK)
        shown = np.zeros(len(kept), bool)
        shown[columns] = sure[columns] | (
            lately_strong & (real[rows, columns] > self.show_threshold)
        )
        born = (owners < 0) & strong
        if born.any():
            owners[born] = self._start_tracks(boxes[born], labels[born], quality[born])
            shown |= born & (sure | (self._frame == 0))
        self._record(owners)
        self._tracks["last_strong"][owners[strong]] = time
        if tokens is not None:
            self._token_window().assign(np.where(self._in_clear_view(quality), owners, -1))

        indices = order[shown]
        ids = self._confirm(owners[shown])
        by_row = indices.argsort()
        indices, found = indices[by_row], kept[shown][by_row]
        return Tracks(ids[by_row], found[:, :4], found[:, 4], labels[shown][by_row], indices)

    def _advance(self, time: float) -> None:
        """Move the clock, and drop the tracks that have been lost for too long."""
        self._frame, self._time = self._frame + 1, time
        missed = self._frame - self._tracks["last_frame"] - 1
        if self.lost_seconds is None:
            alive = missed < self.window - 1
        else:
            # However slow the video, a track reaches the next frame.
            lost = time - self._history.state["last_time"]
            alive = (missed == 0) | (lost <= self.lost_seconds + _CLOCK_SLACK)
        alive &= (missed == 0) | (self._tracks["id"] != _UNCONFIRMED)
        if not alive.all():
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
    ) -> tuple[np.ndarray, np.ndarray]:
        """Two (T, N): how likely each track is each detection, and the detection then real."""
        if tokens is not None:
            appearance, has_tokens = (each.cpu() for each in self._token_window().score(tokens))
        if len(self._tracks) == 0 or len(boxes) == 0:
            nothing = np.zeros((len(self._tracks), len(boxes)))
            return nothing, nothing
        same_class = labels[:, None] == self._tracks["label"]
        if self.motion is None:
            logits = appearance.masked_fill(torch.from_numpy(~same_class.T), -torch.inf)
            return log_probabilities(logits)[:, :-1].exp().numpy(), np.ones(logits.shape)

        pairs = candidate_pairs(self._history, forecasts, boxes, quality, same_class, self._time)
        logits = self._motion_logits(pairs, same_class.shape[::-1])
        if tokens is not None:
            trusted = has_tokens[:, None] & torch.from_numpy(self._in_clear_view(quality))
            logits[:2] += self.appearance_weight * (appearance + self.appearance_offset) * trusted
        # Eq. 1 asks which detection a track is. Asking also which track a detection is lets
        # the tracks compete. We take the geometric mean.
        of_track = log_probabilities(logits[0])[:, :-1]
        of_detection = log_probabilities(logits[1].T)[:, :-1].T
        return ((of_track + of_detection) / 2).exp().numpy(), logits[2].sigmoid().numpy()

    def _in_clear_view(self, quality: np.ndarray) -> np.ndarray:
        """(N,) which detections' appearance to go by. With no motion term, there is no choice."""
        if self.motion is None:
            return np.ones(len(quality), bool)
        return (quality[:, 0] > self.birth_score) & (quality[:, 1] < self.clear_overlap)

    def _motion_logits(self, pairs: Pairs, shape: tuple[int, ...]) -> Tensor:
        """(3, T, N), with minus infinity outside the candidate pairs."""
        assert self.motion is not None
        logits = np.full((3, *shape), -np.inf, np.float32)
        if len(pairs.tracks):
            device = self.motion.output.weight.device
            tracks, detections, features = (torch.from_numpy(each).to(device) for each in pairs)
            scores = self.motion(features, tracks, detections)
            logits[:, pairs.tracks, pairs.detections] = scores.cpu().numpy().T
        return torch.from_numpy(logits)

    def _match(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return match(probabilities, self.match_threshold)

    def _token_window(self) -> TokenWindow:
        """Made on first use, when the head is on the device that it will run on."""
        if self._tokens is None:
            assert self.head is not None
            self._tokens = TokenWindow(self.head, self.window, self.memory)
            self._tokens.start(len(self._tracks))
            self._tokens.advance()
        return self._tokens

    def _start_tracks(
        self, boxes: np.ndarray, labels: np.ndarray, quality: np.ndarray
    ) -> np.ndarray:
        """Append unconfirmed tracks, and return their rows."""
        new = np.zeros(len(boxes), _TRACK)
        new["label"] = labels
        self._tracks = np.concatenate([self._tracks, new], dtype=_TRACK)
        self._history.start(boxes, quality, self._time)
        if self._tokens is not None:
            self._tokens.start(len(new))
        return np.arange(len(self._tracks) - len(new), len(self._tracks))

    def _keep_tracks(self, kept: np.ndarray) -> None:
        self._tracks = self._tracks[kept]
        self._history.keep(kept)
        if self._tokens is not None:
            self._tokens.keep(kept)

    def _record(self, owners: np.ndarray) -> None:
        """Note which track took each detection, with -1 for none."""
        self._tracks["last_frame"][owners[owners >= 0]] = self._frame

    def _confirm(self, rows: np.ndarray) -> np.ndarray:
        """The identities of these tracks. One gets its number when it is first shown."""
        ids = self._tracks["id"]
        new = rows[ids[rows] == _UNCONFIRMED]
        if len(new):
            ids[new] = np.arange(self._next_id, self._next_id + len(new))
            self._next_id += len(new)
        return ids[rows]
