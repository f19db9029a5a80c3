"""Scoring a detector on labelled sequences, with COCO's average precision."""

import contextlib
import io
from collections.abc import Iterable
from collections.abc import Sequence as SequenceOf

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from hipwa_mmtrack.io.box_files import BoxTable

_MAX_DETECTIONS = 500  # COCO's 100 is too few for a crowd


def average_precision(
    frames: Iterable[tuple[BoxTable, np.ndarray]],
    classes: SequenceOf[SequenceOf[int]],
    ignored: SequenceOf[int],
) -> dict[str, float]:
    """AP over IoU 0.5 to 0.95, at 0.5 and at 0.75, and average recall; all in percent.

    Args:
        frames: Each frame's ground truth and its (N, 6) detections.
        classes: For each label, the ground truth's classes that count as it.
        ignored: Classes on which a detection is neither right nor wrong.
    """
    truths, detections, count = [], [], 0
    for image, (truth, found) in enumerate(frames):
        count += 1
        for label, group in enumerate(classes):
            counted = np.isin(truth.classes, group) & (truth.scores > 0)
            truths += [_record(image, label, box, iscrowd=0) for box in truth.boxes[counted]]
            spared = ~counted & np.isin(truth.classes, [*group, *ignored])
            truths += [_record(image, label, box, iscrowd=1) for box in truth.boxes[spared]]
        detections += [_record(image, int(row[5]), row[:4], score=row[4]) for row in found]

    with contextlib.redirect_stdout(io.StringIO()):  # pycocotools prints its progress
        coco = COCOeval(_index(truths, count, classes), _index(detections, count, classes), "bbox")
        coco.params.maxDets = [_MAX_DETECTIONS]
        coco.params.areaRng, coco.params.areaRngLbl = coco.params.areaRng[:1], ["all"]
        coco.evaluate()
        coco.accumulate()
    precision, recall = coco.eval["precision"], coco.eval["recall"]
    values = dict(mAP=precision, mAP_50=precision[0], mAP_75=precision[5], AR=recall)
    # A class with no true box is marked -1.
    return {k: 100 * float(v[v >= 0].mean()) if (v >= 0).any() else 0.0 for k, v in values.items()}


def _record(image: int, label: int, box: np.ndarray, **fields: float) -> dict:
    width, height = box[2:] - box[:2]
    bbox = [*box[:2], width, height]
    return dict(image_id=image, category_id=label, bbox=bbox, area=width * height, **fields)


def _index(records: list[dict], images: int, classes: SequenceOf[object]) -> COCO:
    coco = COCO()
    coco.dataset = dict(
        images=[dict(id=image) for image in range(images)],
        categories=[dict(id=label) for label in range(len(classes))],
        annotations=[dict(record, id=number) for number, record in enumerate(records, start=1)],
    )
    coco.createIndex()
    return coco
