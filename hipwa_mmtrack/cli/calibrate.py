"""`hipwa calibrate`."""

import argparse

import numpy as np

from hipwa_mmtrack.errors import InputError
lazy from hipwa_mmtrack.api.building import build_model
lazy from hipwa_mmtrack.datasets.videos import read_truth, select_sequences
lazy from hipwa_mmtrack.evaluation.calibration import fit_calibration
lazy from hipwa_mmtrack.geometry import iou
lazy from hipwa_mmtrack.io.images import read_image
lazy from hipwa_mmtrack.io.sequences import half_range

_MATCH_IOU = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sequences", nargs="+", help="folders of labelled training sequences")
    parser.add_argument("--config", help="a model with our CenterNet head (default: hipwa_default)")
    parser.add_argument("--checkpoint", help="weights that replace the parts that they hold")
    parser.add_argument("--half", choices=["train"], help="keep to the first halves")
    parser.add_argument("--frames", type=int, default=16, help="from each sequence (default: 16)")
    parser.add_argument(
        "--classes",
        nargs="+",
        type=int,
        default=[1, 2, 7, 8, 12],
        help="the labels' classes on which a box is right (default: all that look like people)",
    )


def run(args: argparse.Namespace) -> None:
    key = "model.detector.bbox_head.calibration"
    raw = {key: (1, 0), "model.detector.test_cfg.score_thr": 0.15}
    model = build_model(args.config, args.checkpoint, cfg_options=raw)
    scores, right = [], []
    for sequence in (each for root in args.sequences for each in select_sequences(root)):
        truth, frames = read_truth(sequence), half_range(len(sequence.image_paths), args.half)
        truth = truth[np.isin(truth.classes, args.classes)]
        for index in frames[:: max(len(frames) // max(args.frames, 1), 1)]:
            detector, factors = model.run_detector(read_image(sequence.image_paths[index]))
            found, objects = detector.detections()[0].cpu().numpy(), truth.at(index).boxes
            # By falling score, each box claims the object that it fits best. A second is wrong.
            unclaimed = np.ones(len(objects), bool)
            for box in found[found[:, 4].argsort()[::-1]]:
                overlaps = iou(box[:4] / factors, objects) * unclaimed
                scores.append(box[4])
                right.append(overlaps.max(initial=0) >= _MATCH_IOU)
                if right[-1]:
                    unclaimed[overlaps.argmax()] = False
    if len(set(right)) < 2:
        raise InputError("calibration needs frames with both right and wrong detections")
    scale, shift = fit_calibration(np.array(scores), np.array(right))
    print(f"{key}=({scale:.2f},{shift:.2f})")
