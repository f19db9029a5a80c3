"""What a test run reports."""

from collections.abc import Mapping
from collections.abc import Sequence as SequenceOf
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from mmdet.registry import METRICS
from mmengine.logging import print_log

from hipwa_mmtrack.datasets.sequences import SequenceDataset
from hipwa_mmtrack.datasets.videos import read_truth
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation import evaluate
from hipwa_mmtrack.evaluation.detection import average_precision

# For each sequence, each frame's index and its (N, 6) detections.
Detections = Mapping[str, list[tuple[int, np.ndarray]]]


@METRICS.register_module()
@dataclass
class TrackingMetric:
    """Scores the result files of a test run, or packs them for a benchmark's server.

    Attributes:
        metrics: "track" for TrackEval's scores, "bbox" for the detector's, or both.
        format_only: Write submission.zip beside the results, and score nothing.
        classes: For "bbox": for each label, the ground truth's classes that count as it.
        ignored: For "bbox": classes on which a detection is neither right nor wrong. The default
            is MOTChallenge's riders, still people, distractors and reflections.
    """

    metrics: SequenceOf[str] = ("track",)
    format_only: bool = False
    classes: SequenceOf[SequenceOf[int]] = ((1,),)
    ignored: SequenceOf[int] = (2, 7, 8, 12)

    def check(self, dataset: SequenceDataset) -> None:
        """Refuse before tracking what could not be scored after it."""
        unlabelled = [each for each in dataset.sequences if each.ground_truth_path is None]
        if unlabelled and not self.format_only:
            raise InputError(f"{unlabelled[0].root} has no ground truth: use --format-only")

    def compute(
        self, dataset: SequenceDataset, results: Path, detections: Detections
    ) -> dict[str, float]:
        names = [sequence.name for sequence in dataset.sequences]
        if self.format_only:
            print_log(f"Wrote {_write_submission(results, names)}", "current")
            return {}
        values: dict[str, float] = {}
        if "track" in self.metrics:
            scores = evaluate(dataset.root, results, dataset.half or "all", names=names)
            print_log(f"Scores of {results}\n{scores.table()}", "current")
            for class_name in scores.classes:
                prefix = class_name if len(scores.classes) > 1 else "track"
                summary = scores.combined(class_name).summary()
                values |= {f"{prefix}/{name}": float(value) for name, value in summary.items()}
        if "bbox" in self.metrics:
            truths = {sequence.name: read_truth(sequence) for sequence in dataset.sequences}
            frames = (
                (truths[name].at(index), found)
                for name in names
                for index, found in detections[name]
            )
            precision = average_precision(frames, self.classes, self.ignored)
            values |= {f"bbox/{name}": value for name, value in precision.items()}
        return values


def _write_submission(results: Path, names: list[str]) -> Path:
    path = results.with_name("submission.zip")
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name in names:
            for entry in _submission_entries(name, names):
                archive.write(results / f"{name}.txt", entry)
    return path


def _submission_entries(name: str, names: list[str]) -> list[str]:
    if name.startswith("dancetrack"):
        return [f"tracker/{name}.txt"]
    # MOT17's server wants each video under the names of all three public detectors.
    if name.startswith("MOT17") and name.endswith("-FRCNN"):
        copies = [name.replace("FRCNN", detector) for detector in ("DPM", "SDP")]
        return [f"{each}.txt" for each in (name, *copies) if each == name or each not in names]
    return [f"{name}.txt"]
