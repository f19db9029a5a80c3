"""Other projects' trackers, with their own defaults.

docs/benchmarks.md says how to install them. boxmot is AGPL: it is only ever imported, and only
here.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from contenders import Contender
from crowd import plain_tracks
from mmengine.registry import DefaultScope
from mmengine.structures import InstanceData

from hipwa_mmtrack import Tracks, load_config

_MOT17 = "80e_crowdhuman-mot17halftrain_test-mot17halfval.py"


class MMDet(Contender):
    """The tracker of an mmdet config. It takes neither frames nor a frame rate."""

    def __init__(self, name: str, config: str, *requires: str) -> None:
        super().__init__(name)
        self.config, self.requires = config, ("mmdet", "lap", *requires)

    def _start(self, frame_rate: float, has_frames: bool) -> None:
        from mmdet.registry import MODELS

        with DefaultScope.overwrite_default_scope("mmdet"):
            self.tracker = MODELS.build(load_config(self.config).model.tracker)

    def update(self, detections: np.ndarray, image: np.ndarray | None) -> Tracks:
        from mmdet.structures import DetDataSample

        rows = torch.tensor(detections, dtype=torch.float32)
        found = InstanceData(bboxes=rows[:, :4], scores=rows[:, 4], labels=rows[:, 5].long())
        return self.track_sample(DetDataSample(pred_instances=found))

    def track_sample(self, sample: Any) -> Tracks:
        """Track what an mmdet detector returned."""
        sample.set_metainfo(dict(frame_id=len(self.seconds)))
        tracks = self._timed(self.tracker.track, sample).cpu().numpy()
        return plain_tracks(tracks.instances_id + 1, tracks.bboxes, tracks.scores)


class Roboflow(Contender):
    """A class of Roboflow's `trackers`. Only one that compensates for the camera takes frames."""

    requires = ("trackers",)

    def __init__(self, name: str, class_name: str, compensates: bool = False) -> None:
        super().__init__(name)
        self.class_name, self.compensates = class_name, compensates

    def _start(self, frame_rate: float, has_frames: bool) -> None:
        import trackers

        self.tracker = getattr(trackers, self.class_name)(frame_rate=frame_rate)

    def update(self, detections: np.ndarray, image: np.ndarray | None) -> Tracks:
        from supervision import Detections

        found = Detections(
            detections[:, :4].copy(),
            confidence=detections[:, 4].copy(),
            class_id=detections[:, 5].astype(int),
        )
        tracks = self._timed(self.tracker.update, found, image if self.compensates else None)
        tracks = tracks[tracks.tracker_id >= 0]
        return plain_tracks(tracks.tracker_id + 1, tracks.xyxy, tracks.confidence)


class BoxMot(Contender):
    """A tracker of boxmot. They compensate for the camera where there are frames."""

    requires = ("boxmot",)
    tracker: Any

    def update(self, detections: np.ndarray, image: np.ndarray | None) -> Tracks:
        has_area = (detections[:, 2:4] > detections[:, :2]).all(1)  # it refuses the others
        rows = self._timed(self.tracker.update, detections[has_area], image)
        return plain_tracks(rows[:, 4].astype(int) + 1, rows[:, :4], rows[:, 5])


class OccluBoost(BoxMot):
    """With the tuned settings that boxmot's factory gives it, and no re-identification."""

    def _start(self, frame_rate: float, has_frames: bool) -> None:
        from boxmot import create_tracker
        from boxmot.trackers.specs import TrackerSpec

        options = (("use_cmc", has_frames), ("use_embeddings", False))
        self.tracker = create_tracker(TrackerSpec("occluboost", options=options))


class HybridSort(BoxMot):
    """With its constructor's defaults, and no re-identification."""

    def _start(self, frame_rate: float, has_frames: bool) -> None:
        from boxmot import HybridSort

        options = {} if has_frames else dict(cmc_method=None)
        self.tracker = HybridSort(use_embeddings=False, **options)


class BotSortWithOSNet(BoxMot):
    """For timing only: its OSNet-x0.25 has random weights."""

    needs_frames = True

    def _start(self, frame_rate: float, has_frames: bool) -> None:
        from boxmot import BotSort
        from boxmot.reid.core import ReID
        from boxmot.reid.core.registry import ReIDModelRegistry

        with TemporaryDirectory() as scratch:
            path = Path(scratch, "osnet_x0_25.pt")
            network = ReIDModelRegistry.build_model("osnet_x0_25", path, 1, pretrained=False)
            torch.save(network.state_dict(), path)
            embedder = ReID(weights=path, device=torch.device("cpu")).model
        self.tracker = BotSort(reid_model=embedder, frame_rate=round(frame_rate))


# Those that are scored, by their names on the command line.
PEERS: dict[str, Contender] = {
    "mmdet-bytetrack": MMDet(
        "mmdet ByteTrack", f"mmdet::bytetrack/bytetrack_yolox_x_8xb4-{_MOT17}"
    ),
    "mmdet-ocsort": MMDet(
        "mmdet OC-SORT", f"mmdet::ocsort/ocsort_yolox_x_8xb4-amp-{_MOT17}", "motmetrics"
    ),
    "roboflow-botsort": Roboflow("Roboflow BoT-SORT", "BoTSORTTracker", compensates=True),
    "roboflow-ocsort": Roboflow("Roboflow OC-SORT", "OCSORTTracker"),
    "roboflow-cbiou": Roboflow("Roboflow C-BIoU", "CBIoUTracker"),
    "boxmot-occluboost": OccluBoost("boxmot OccluBoost"),
    "boxmot-hybridsort": HybridSort("boxmot Hybrid-SORT"),
}
