"""Drop the boxes that a benchmark does not score, by running TrackEval's own preprocessing."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from trackeval.datasets import Kitti2DBox, MotChallenge2DBox

from hipwa_mmtrack.evaluation.rules import PEDESTRIAN
from hipwa_mmtrack.evaluation.timesteps import Timesteps
from hipwa_mmtrack.io.box_files import BoxTable
from hipwa_mmtrack.io.kitti import KITTI_CLASSES, KittiTable

_FRAMES_AT_ONCE = 250


def scored_classes(rules: str) -> list[str]:
    """The classes that the rules score, each apart from the others."""
    return ["car", "pedestrian"] if rules == "KITTI" else ["pedestrian"]


def filter_boxes(
    truth: BoxTable, tracks: BoxTable, rules: str, class_name: str
) -> tuple[BoxTable, BoxTable]:
    """The true and the tracked boxes that count towards one class's score."""
    if rules == "MOT15" or (rules != "KITTI" and (truth.classes == PEDESTRIAN).all()):
        # With no distractor to match against, preprocessing would only do this, frame by frame.
        return truth[truth.scores != 0], tracks

    # A stretch at a time, since TrackEval keeps a copy of every frame's overlaps.
    starts = np.union1d(truth.frames, tracks.frames)[::_FRAMES_AT_ONCE]
    true_cuts, tracked_cuts = (
        pairwise([*table.frames.searchsorted(starts), len(table)]) for table in (truth, tracks)
    )
    true_rows, tracked_rows = [], []
    for true, tracked in zip(true_cuts, tracked_cuts, strict=True):
        kept = _kept_rows(truth[slice(*true)], tracks[slice(*tracked)], rules, class_name)
        true_rows.append(true[0] + kept[0])
        tracked_rows.append(tracked[0] + kept[1])
    return truth[_join(true_rows)], tracks[_join(tracked_rows)]


def _kept_rows(
    truth: BoxTable, tracks: BoxTable, rules: str, class_name: str
) -> tuple[np.ndarray, np.ndarray]:
    steps = Timesteps(truth, tracks)
    regions: BoxTable
    if isinstance(truth, KittiTable):
        regions = truth[truth.classes == KITTI_CLASSES["DontCare"]]
        extras = {"truncation": truth.truncation, "occlusion": truth.occlusion}
        tracked_classes = tracks.classes
    else:
        regions = truth[:0]
        extras = {"zero_marked": truth.scores}
        tracked_classes = np.full(len(tracks), PEDESTRIAN)
    # TrackEval renumbers identities but passes true boxes and confidences through untouched, so
    # row numbers sent in their place tell which rows it kept.
    true_rows, tracked_rows = np.arange(len(truth)), np.arange(len(tracks))
    extras_by_frame = zip(*(steps.split(truth, column) for column in extras.values()), strict=True)
    raw = {
        "seq": "",
        "num_timesteps": len(steps),
        "similarity_scores": steps.overlaps,
        "gt_ids": steps.split(truth, true_rows),
        "gt_dets": steps.split(truth, true_rows[:, None]),
        "gt_classes": steps.split(truth, truth.classes),
        "gt_extras": [dict(zip(extras, columns, strict=True)) for columns in extras_by_frame],
        "gt_crowd_ignore_regions": steps.split(regions, regions.boxes),
        "tracker_ids": steps.split(tracks, tracked_rows),
        "tracker_dets": steps.split(tracks, tracks.boxes),
        "tracker_classes": steps.split(tracks, tracked_classes),
        "tracker_confidences": steps.split(tracks, tracked_rows),
    }
    kept = _benchmark(rules).get_preprocessed_seq_data(raw, class_name)
    return _join(kept["gt_dets"]), _join(kept["tracker_confidences"])


def _join(rows_by_frame: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0, dtype=int), *rows_by_frame], axis=None)


@cache
def _benchmark(rules: str) -> Any:
    """TrackEval's data set for the rules. It insists on a file, though we bring the data."""
    with TemporaryDirectory() as folder:
        placeholder = Path(folder, "evaluate_tracking.seqmap.training")
        placeholder.write_text("no,sequences\n")
        config = {"GT_FOLDER": folder, "TRACKERS_TO_EVAL": [], "PRINT_CONFIG": False}
        if rules == "KITTI":
            return Kitti2DBox({**config, "SPLIT_TO_EVAL": "training"})
        return MotChallenge2DBox(
            {
                **config,
                "BENCHMARK": rules,
                "SKIP_SPLIT_FOL": True,
                "SEQ_INFO": {placeholder.name: 1},
                "GT_LOC_FORMAT": "{gt_folder}/{seq}",
            }
        )
