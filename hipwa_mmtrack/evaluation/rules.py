"""The benchmarks' rules, and which of them fit a ground truth."""

import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation.ground_truth import GroundTruth

_DISTRACTORS = "pedestrians; boxes on static people, riders and reflections are not errors"
RULES = {
    "MOT15": "every box that is not marked 0; classes play no part",
    "MOT16": _DISTRACTORS,
    "MOT17": _DISTRACTORS,
    "MOT20": f"{_DISTRACTORS}, nor are those on prams and carts",
    "DanceTrack": "one class, with nothing to ignore",
    "KITTI": "cars and pedestrians apart; vans, sitting people and DontCare regions are ignored",
}
PEDESTRIAN = 1

_MOT_CLASSES = range(1, 14)
# Pedestrians per frame. MOT17's densest sequence has 45.3, and MOT20's sparsest has 46.3.
_MOT20_DENSITY = 46


def choose_rules(truth: GroundTruth, requested: str | None = None) -> str:
    """The key of `RULES` that fits the labels, or the requested one if it can apply to them."""
    rules = requested or _infer_rules(truth)
    if rules not in RULES:
        raise InputError(f"unknown rules {rules!r}; choose from {', '.join(RULES)}")
    if truth.is_kitti != (rules == "KITTI"):
        found = "KITTI" if truth.is_kitti else "MOTChallenge"
        raise InputError(f"{truth.path}: {found} labels cannot be scored by the {rules} rules")
    if rules not in ("MOT15", "KITTI") and len(truth.table):
        classes = np.unique(truth.table.classes)
        if PEDESTRIAN not in classes or not np.isin(classes, _MOT_CLASSES).all():
            raise InputError(
                f"{truth.path}: the {rules} rules need classes from 1 (pedestrian) to 13 in column "
                f"8, not {classes[:20].tolist()}; pass --rules MOT15 to score every box"
            )
    return rules


def _infer_rules(truth: GroundTruth) -> str:
    table = truth.table
    if truth.is_kitti:
        return "KITTI"
    if len(np.unique(table.classes)) <= 1 and PEDESTRIAN not in table.classes:
        return "MOT15"
    # These three share a format, so where a name tells them apart it is the best evidence.
    for rules in ("MOT16", "MOT17", "MOT20"):
        if rules in truth.sequence.name.upper():
            return rules
    is_pedestrian = table.classes == PEDESTRIAN
    if is_pedestrian.all() and table.scores.all() and (table.visibility == 1).all():
        return "DanceTrack"
    return "MOT20" if is_pedestrian.sum() > _MOT20_DENSITY * truth.sequence.length else "MOT17"
