"""The users' programs that `features.py` times. Each imports only what a user's would."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

SCENE = Path(os.environ["SCENE"])


def _detections() -> Iterator[np.ndarray]:
    from hipwa_mmtrack.io.detection_files import DetectionFile
    from hipwa_mmtrack.io.sources import open_sources

    (source,) = open_sources(SCENE)
    given = DetectionFile(SCENE / "det/det.txt", source)
    return (given.at(frame.index) for frame in source.frames(decode=False))


def track_video() -> None:
    import hipwa_mmtrack

    for _ in hipwa_mmtrack.track_video(SCENE):
        pass


def pixelwise() -> None:
    from hipwa_mmtrack import Tracker

    tracker = Tracker(config="pixelwise_tracker")
    for detections in _detections():
        tracker.update(detections)


def mmdet() -> None:
    import hipwa_mmtrack.plugin  # isort: skip
    import mmcv
    from mmdet.apis import inference_mot, init_track_model
    from mmengine.registry import init_default_scope

    init_default_scope("mmdet")
    model = init_track_model(hipwa_mmtrack.load_config("hipwa_default"), device="cpu")
    paths = sorted((SCENE / "img1").iterdir())
    for index, path in enumerate(paths):
        inference_mot(model, mmcv.imread(path), index, len(paths))


def mmdet_tracker() -> None:
    import hipwa_mmtrack.plugin  # isort: skip # noqa: F401
    import torch
    from mmdet.registry import MODELS
    from mmdet.structures import DetDataSample
    from mmengine.structures import InstanceData

    tracker = MODELS.build(dict(type="SlidingWindowTracker"))
    for index, detections in enumerate(_detections()):
        rows = torch.from_numpy(detections).float()
        found = InstanceData(bboxes=rows[:, :4], scores=rows[:, 4], labels=rows[:, 5].long())
        tracker.track(DetDataSample(metainfo=dict(frame_id=index), pred_instances=found))


def clips() -> None:
    import hipwa_mmtrack.plugin  # isort: skip
    import cv2
    from mmdet.registry import DATASETS
    from mmengine.registry import init_default_scope

    init_default_scope("mmdet")
    cv2.setNumThreads(1)
    dataset = hipwa_mmtrack.load_config("hipwa_mot17").train_dataloader.dataset
    dataset.sources = dict(scene=dict(type="LabelledVideos", data_root=str(SCENE)))
    drawn = DATASETS.build(dataset)
    for index in range(int(os.environ["COUNT"])):
        drawn[index]


if __name__ == "__main__":
    globals()[sys.argv[1]]()
