"""P3AFormer's pixel-wise association: Algorithm 1 of its supplement."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from mmdet.registry import MODELS

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.geometry import iou
from hipwa_mmtrack.trackers import pixel_wise_kalman as kalman
from hipwa_mmtrack.trackers.clock import next_frame_rate
from hipwa_mmtrack.trackers.heat_maps import PATCH_SIDE, gaussian_patches, heat_map_distances
from hipwa_mmtrack.trackers.matching import match, rank_detections
from hipwa_mmtrack.tracks import Tracks

_TRACK = np.dtype(
    [
        ("id", np.int64),
        ("label", np.int64),
        ("missed", np.int64),
        ("motion", kalman.STATE),
        ("patch", np.float32, (PATCH_SIDE, PATCH_SIDE)),
    ]
)


@MODELS.register_module()
@dataclass(eq=False)
class PixelWiseTracker:
    """Moves each track's heat map with a Kalman filter, and matches it to the objects' maps.

    Attributes:
        match_threshold: The distance below which a pair may match, eta_m in the paper. Raising it
            gives fewer broken tracks, and more wrong matches.
        birth_score: An unmatched object above this starts a track, eta_s in the paper. Raising it
            gives fewer false tracks, and later true ones.
        lost_frames: A track that is missed in this many frames in a row dies, n_k in the paper.
        min_score: Objects at or below this are ignored.
        compare: "boxes" makes the distance 1 - IoU, for the ablations with no pixel-wise
            association.
        frame_rate: Frames per second. It turns timestamps into steps of the filter.
    """

    match_threshold: float = 0.65
    birth_score: float = 0.8
    lost_frames: int = 30
    min_score: float = 0.4
    compare: Literal["heat_maps", "boxes"] = "heat_maps"
    frame_rate: float = 30.0

    def __post_init__(self) -> None:
        if self.compare not in ("heat_maps", "boxes"):
            raise InputError(f"compare is {self.compare!r}; expected 'heat_maps' or 'boxes'")
        if not 0 < self.match_threshold <= 1:
            raise InputError(f"match_threshold must be in (0, 1], not {self.match_threshold}")
        if self.lost_frames < 1:
            raise InputError(f"lost_frames must be at least 1, not {self.lost_frames}")
        self.reset()

    def reset(self, frame_rate: float | None = None) -> None:
        """Start a new video, whose identities count from 1."""
        self.frame_rate = next_frame_rate(self.frame_rate, frame_rate)
        self._tracks = np.zeros(0, _TRACK)
        self._next_id = 1
        self._time: float | None = None
        # The model's memory of the last frame. It is here so that a new video forgets it.
        self.previous_frame: object = None

    def update(
        self,
        detections: np.ndarray,
        heat_maps: np.ndarray | None = None,
        timestamp: float | None = None,
    ) -> Tracks:
        """Track the next frame.

        Args:
            detections: (N, 6) xyxy, score and label.
            heat_maps: (N, S, S) patches, as `heat_maps.py` defines them. By default, Gaussians.
            timestamp: Seconds. None is one frame after the last.
        """
        kalman.predict(self._tracks["motion"], self._frames_until(timestamp))
        order = rank_detections(detections, self.min_score)
        kept = detections[order]
        boxes, labels = kept[:, :4].copy(), kept[:, 5].astype(np.int64)
        boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2] + 1)  # a line has no heat map
        patches = gaussian_patches(len(kept)) if heat_maps is None else heat_maps[order]

        tracks = self._tracks
        gains = (1 - self._distances(boxes, patches)) * (tracks["label"][:, None] == labels)
        rows, columns = match(gains, 1 - self.match_threshold)
        tracks["motion"][rows] = kalman.correct(tracks["motion"][rows], boxes[columns])
        tracks["patch"][rows] = patches[columns]
        tracks["missed"] += 1
        tracks["missed"][rows] = 0
        # A lost object keeps its size: the last change was probably the start of its occlusion.
        tracks["motion"]["velocity"][tracks["missed"] > 0, 2:] = 0

        ids = np.zeros(len(kept), np.int64)
        ids[columns] = tracks["id"][rows]
        if not (alive := tracks["missed"] < self.lost_frames).all():
            self._tracks = tracks[alive]
        if (born := (ids == 0) & (kept[:, 4] > self.birth_score)).any():
            ids[born] = self._start_tracks(boxes[born], labels[born], patches[born])

        shown = np.flatnonzero(ids)
        shown = shown[order[shown].argsort()]
        return Tracks(ids[shown], kept[shown, :4], kept[shown, 4], labels[shown], order[shown])

    def _frames_until(self, timestamp: float | None) -> float:
        """Move the clock, and return by how many frames."""
        if self._time is None:
            self._time = timestamp or 0.0
            return 0
        seconds = 1 / self.frame_rate if timestamp is None else timestamp - self._time
        if seconds < 0:
            raise InputError(f"timestamp {timestamp} is before the last one, {self._time}")
        self._time = self._time + seconds if timestamp is None else timestamp
        return seconds * self.frame_rate

    def _distances(self, boxes: np.ndarray, patches: np.ndarray) -> np.ndarray:
        """(T, N), from each track's forecast to each object."""
        forecasts = kalman.to_boxes(self._tracks["motion"])
        if self.compare == "boxes":
            return 1 - iou(forecasts[:, None], boxes)
        return heat_map_distances(forecasts, self._tracks["patch"], boxes, patches)

    def _start_tracks(
        self, boxes: np.ndarray, labels: np.ndarray, patches: np.ndarray
    ) -> np.ndarray:
        """Append tracks, and return their identities."""
        new = np.zeros(len(boxes), _TRACK)
        new["id"] = self._next_id + np.arange(len(new))
        new["label"], new["motion"], new["patch"] = labels, kalman.initiate(boxes), patches
        self._next_id += len(new)
        self._tracks = np.concatenate([self._tracks, new])
        return new["id"]
