"""Validation and testing: each rank tracks whole sequences, through the loop of `hipwa track`."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.registry import LOOPS, METRICS
from mmengine.dist import all_gather_object, broadcast_object_list, get_dist_info, is_main_process
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner
from mmengine.runner.base_loop import BaseLoop

from hipwa_mmtrack.api.loop import TrackedFrame, track_source
from hipwa_mmtrack.api.outputs import write_outputs
from hipwa_mmtrack.io.detection_files import find_detections, refuse_shared_detections
from hipwa_mmtrack.io.kitti import KittiResultWriter, is_kitti_folder
from hipwa_mmtrack.io.overwriting import refuse_to_replace_inputs, refuse_to_replace_others_files
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.io.sequences import Sequence
from hipwa_mmtrack.io.sources import sequence_source
from hipwa_mmtrack.io.video_writer import VideoWriter
from hipwa_mmtrack.models.inference import prepare_for_inference
from hipwa_mmtrack.models.tracking_model import TrackingModel


@LOOPS.register_module()
class SequenceTestLoop(BaseLoop):
    """Tracks a `SequenceDataset` into `<work_dir>/results`, and hands that to a `TrackingMetric`.

    Args:
        show_dir: A folder for a video of each sequence's tracks.
    """

    mode = "test"

    def __init__(
        self, runner: Runner, dataloader: Any, evaluator: dict, show_dir: str | None = None
    ) -> None:
        super().__init__(runner, dataloader)
        self.dataset, self.show_dir = self.dataloader.dataset, show_dir
        self.evaluator = METRICS.build(evaluator)
        self.evaluator.check(self.dataset)
        self.results = Path(runner.work_dir, "results")
        self.given = {
            each.name: find_detections(sequence_source(each), self.dataset.detections)
            for each in self.dataset.sequences
        }
        files = [path for path in self.given.values() if path is not None]
        refuse_shared_detections(files)
        refuse_to_replace_inputs((self.results / f"{name}.txt" for name in self.given), files)
        if show_dir is not None:
            refuse_to_replace_others_files(Path(show_dir, f"{name}.mp4") for name in self.given)

    def run(self) -> dict[str, float]:
        runner = self.runner
        runner.call_hook(f"before_{self.mode}")
        runner.call_hook(f"before_{self.mode}_epoch")
        trained = runner.model.module if is_model_wrapper(runner.model) else runner.model
        model = prepare_for_inference(copy.deepcopy(trained))
        # No sampler: it would repeat sequences to fill the ranks, or refuse to leave one idle.
        rank, world_size = get_dist_info()
        done = {s.name: self._track(model, s) for s in self.dataset.sequences[rank::world_size]}

        # Ranks on other machines may not share this disk.
        done = {name: each for part in all_gather_object(done) for name, each in part.items()}
        metrics: list[dict[str, float]] = [{}]
        if is_main_process():
            for name, (text, _) in done.items():
                (self.results / f"{name}.txt").write_bytes(text)
            detections = {name: found for name, (_, found) in done.items()}
            metrics[0] = self.evaluator.compute(self.dataset, self.results, detections)
        broadcast_object_list(metrics)
        runner.call_hook(f"after_{self.mode}_epoch", metrics=metrics[0])
        runner.call_hook(f"after_{self.mode}")
        return metrics[0]

    def _track(
        self, model: TrackingModel, sequence: Sequence
    ) -> tuple[bytes, list[tuple[int, np.ndarray]]]:
        """One sequence's result file, and its detections if they are to be scored."""
        source, path = sequence_source(sequence), self.results / f"{sequence.name}.txt"
        is_kitti = is_kitti_folder(self.dataset.root)
        results = KittiResultWriter(path, model.class_names) if is_kitti else ResultWriter(path)
        video = None
        if self.show_dir is not None and source.has_images:
            video = VideoWriter(Path(self.show_dir, f"{sequence.name}.mp4"), source.frame_rate)
        detections = []

        def noting_detections(frames: Iterable[TrackedFrame]) -> Iterator[TrackedFrame]:
            for frame in frames:
                if "bbox" in self.evaluator.metrics:
                    detections.append((frame.index, frame.detections))
                yield frame

        given = self.given[sequence.name]
        with closing(track_source(model, source, given, self.dataset.half, bool(video))) as frames:
            write_outputs(noting_detections(frames), results, video, model.class_names)
        self.runner.logger.info(f"Tracked {sequence.name}")
        return path.read_bytes(), detections


@LOOPS.register_module()
class SequenceValLoop(SequenceTestLoop):
    mode = "val"
