"""The two calls that a host makes: `model.predict` and `tracker.track`.

Importing this gives them to our classes, so that models/ and trackers/ know nothing of a host.
It imports no host's sample types either: the mmdet under MMTracking has none for tracking.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from mmengine.structures import BaseDataElement, InstanceData
from torch import Tensor

from hipwa_mmtrack.models.detection import as_rows
from hipwa_mmtrack.models.inference import prepare_for_inference
from hipwa_mmtrack.models.tracking_model import TrackingModel
from hipwa_mmtrack.trackers.pixel_wise import PixelWiseTracker
from hipwa_mmtrack.trackers.sliding_window import SlidingWindowTracker
from hipwa_mmtrack.tracks import Tracks


def track_detections(
    tracker: SlidingWindowTracker | PixelWiseTracker, data_sample: BaseDataElement, **_: Any
) -> InstanceData:
    """Track a frame's `pred_instances` by their boxes, in place of a host's own tracker."""
    found = data_sample.pred_instances
    timestamp = _start_frame(tracker, data_sample)
    tracks = tracker.update(as_rows(found).cpu().double().numpy(), None, timestamp)
    return _as_instances(tracks.estimates, found.bboxes.device)


def predict(
    model: TrackingModel, inputs: Any, data_samples: Sequence[BaseDataElement]
) -> Sequence[BaseDataElement]:
    """Detect and track in a host's batch, and add the results to its samples.

    Args:
        inputs: For each sample, (T, 3, H, W) BGR from 0 to 255. MMTracking keeps them under "img".
        data_samples: mmdet's hold a sample for each frame. Each of MMTracking's is one frame.
    """
    clips = inputs["img"] if isinstance(inputs, Mapping) else inputs
    for clip, sample in zip(clips, data_samples, strict=True):
        frames = getattr(sample, "video_data_samples", [sample])
        for pixels, frame in zip(clip, frames, strict=True):
            _predict_frame(model, pixels, frame)
    return data_samples


def _predict_frame(model: TrackingModel, pixels: Tensor, frame: BaseDataElement) -> None:
    image = pixels.permute(1, 2, 0).to("cpu", torch.uint8).contiguous().numpy()
    fast = _prepared_copy(model, renew=int(frame.frame_id) == 0)
    detections, tracks, _ = fast.track(image, None, _start_frame(model.tracker, frame))
    rows = torch.as_tensor(detections, dtype=torch.float32, device=pixels.device)
    found = InstanceData(bboxes=rows[:, :4], scores=rows[:, 4], labels=rows[:, 5].long())
    tracked = _as_instances(tracks.estimates, pixels.device)
    factors = rows.new_tensor(np.tile(frame.get("scale_factor", (1, 1)), 2))
    for instances in (found, tracked):  # undo the host's own resizing, if it did any
        instances.bboxes = instances.bboxes / factors
    frame.pred_instances = frame.pred_det_instances = found  # mmdet's name, and MMTracking's
    frame.pred_track_instances = tracked


def _prepared_copy(model: TrackingModel, renew: bool) -> TrackingModel:
    """A copy for prediction, with the model's own tracker. The host may train the model again.

    It is kept outside the model's children, so that it is no part of a checkpoint.
    """
    fast = model.__dict__.pop("_prepared", None)
    if renew or fast is None or fast.device != model.device:
        fast = prepare_for_inference(copy.deepcopy(model, {id(model.tracker): model.tracker}))
    model.__dict__["_prepared"] = fast
    return fast


def _start_frame(tracker: Any, frame: BaseDataElement) -> float:
    """Start a video at frame 0, as the hosts' trackers do, and give the frame's time in seconds."""
    frame_id = int(frame.frame_id)
    if frame_id == 0:
        tracker.reset()
    return frame_id / tracker.frame_rate


def _as_instances(tracks: Tracks, device: torch.device) -> InstanceData:
    return InstanceData(
        bboxes=torch.tensor(tracks.boxes, dtype=torch.float32),
        scores=torch.tensor(tracks.scores, dtype=torch.float32),
        labels=torch.tensor(tracks.labels),
        instances_id=torch.tensor(tracks.ids),
    ).to(device)


SlidingWindowTracker.track = PixelWiseTracker.track = track_detections  # type: ignore[attr-defined]
TrackingModel.predict = predict
