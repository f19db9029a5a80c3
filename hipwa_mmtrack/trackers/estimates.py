"""From the estimator's answers to the boxes that are reported."""

import math

import numpy as np
import torch

from hipwa_mmtrack.compiled import compiled_tuple
from hipwa_mmtrack.models.hipwa.estimator import BoxEstimator
from hipwa_mmtrack.trackers.estimate_features import Subjects
from hipwa_mmtrack.tracks import NO_DETECTION, Tracks


def estimate_tracks(
    estimator: BoxEstimator,
    subjects: Subjects,
    roster: np.ndarray,
    shown: Tracks,
    hidden_threshold: float,
) -> Tracks:
    """The shown tracks with steadier boxes, and then the hidden ones that are likely enough.

    Args:
        roster: `Roster.tracks`.
        hidden_threshold: As in `SlidingWindowTracker`.
    """
    device = estimator.to_edges.device
    shifts, logits = estimator.forward(
        torch.from_numpy(subjects.features).to(device),
        torch.from_numpy(subjects.offsets).to(device),
    )
    answers = shifts.cpu().numpy(), logits.contiguous().cpu().numpy(), float(hidden_threshold)
    kept = roster, subjects.rows, subjects.anchors, shown.scores, shown.indices
    return Tracks(*_report(*kept, *answers))


@compiled_tuple
def _report(
    roster: np.ndarray,
    rows: np.ndarray,
    anchors: np.ndarray,
    shown_scores: np.ndarray,
    shown_indices: np.ndarray,
    shifts: np.ndarray,
    logits: np.ndarray,
    hidden_threshold: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    ids, labels, boxes = np.empty_like(rows), np.empty_like(rows), np.empty_like(anchors)
    scores, indices = np.zeros(len(rows)), np.full(len(rows), NO_DETECTION)
    count = 0
    for place, row in enumerate(rows):
        if place < len(shown_scores):
            scores[count], indices[count] = shown_scores[place], shown_indices[place]
        elif 1 / (1 + math.exp(-logits[place])) <= hidden_threshold:
            continue
        ids[count], labels[count] = roster[row]["id"], roster[row]["label"]
        for edge in range(4):
            side = anchors[place, edge % 2 + 2] - anchors[place, edge % 2]
            boxes[count, edge] = anchors[place, edge] + shifts[place, edge] * side
        count += 1
    return ids[:count], boxes[:count], scores[:count], labels[:count], indices[:count]
