"""Small clips, small detectors and the docs' examples, for the tests of the plugin."""

import copy
import re
import shlex
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from mmdet.registry import MODELS
from scoring_cases import write_rows
from torch.nn.modules.batchnorm import _BatchNorm

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack.io.sources import open_sources
from hipwa_mmtrack.io.video_writer import VideoWriter

ROOT = Path(__file__).parents[1]
DEMO_CLIP = ROOT / "hipwa_mmtrack" / "assets" / "demo.mp4"
DEMO_RATE = 10

# The shipped model, at the size of `street_frames`, and quick to start a track.
SMALL_DEFAULT = {
    "model.test_size": (384, 288),
    "model.trunk.test_size": (384, 288),
    "model.tracker.birth_score": 0.3,
    "model.tracker.confirm_score": 0.3,
}
# Overrides that shrink each detector in configs/detectors, and spare its download.
_RESNET_18 = {
    "backbone.depth": 18,
    "backbone.base_channels": 8,
    "backbone.stem_channels": 8,
    "backbone.init_cfg": None,
}
_NARROW = {"backbone.widen_factor": 0.125, "neck.in_channels": [32, 64, 128]}
TINY_DETECTORS = {
    "yolox": _NARROW | {"bbox_head.feat_channels": 32},
    "rtmdet": _NARROW | {"backbone.init_cfg": None, "bbox_head.feat_channels": 32},
    "faster_rcnn": _RESNET_18
    | {
        "neck.in_channels": [8, 16, 32, 64],
        "rpn_head.feat_channels": 16,
        "roi_head.bbox_head.fc_out_channels": 16,
        "train_cfg.rpn_proposal.max_per_img": 16,
        "test_cfg.rpn.max_per_img": 16,
        "test_cfg.rcnn.score_thr": 0,
    },
    "detr": _RESNET_18
    | {
        "neck.in_channels": [64],
        "encoder.num_layers": 1,
        "decoder.num_layers": 1,
    },
}
TINY_ASSOCIATION = {"model.encoder.embed_dims": 16, "model.head.embed_dims": 16}


def random_detector(cfg: dict) -> torch.nn.Module:
    """A detector whose outputs depend on its input, and whose batch norms all differ."""
    torch.manual_seed(0)
    cfg = {key: value for key, value in copy.deepcopy(cfg).items() if key != "weights"}
    detector = MODELS.build({"_scope_": "mmdet", **cfg}).eval()
    for module in detector.modules():
        if isinstance(module, torch.nn.Conv2d):
            torch.nn.init.normal_(module.weight, std=module.weight[0].numel() ** -0.5)
        elif isinstance(module, _BatchNorm):
            module.running_mean.uniform_(-0.2, 0.2)
            module.running_var.uniform_(0.5, 1.5)
    return detector


def under(prefix: str, options: dict) -> dict:
    return {f"{prefix}.{key}": value for key, value in options.items()}


def as_flags(options: dict) -> list[str]:
    pairs = (f"{key}={value}" for key, value in options.items())
    return ["--cfg-options", *(pair.replace(", ", ",") for pair in pairs)]


def brief_training(sequences: Path, steps: int = 2) -> dict:
    """Overrides that train a config of `hipwa_mot17`'s kind on `write_squares`."""
    clips = {"sources.mot17.data_root": sequences, "sources.crowdhuman": None, "clip_length": 2}
    return under("train_dataloader.dataset", clips | {"size": (96, 64)}) | {
        "train_dataloader.num_workers": 0,
        "train_cfg.max_iters": steps,
        "randomness.seed": 0,
        "load_from": None,
        **dict.fromkeys(["val_cfg", "val_dataloader", "val_evaluator"]),
    }


def demo_frames(count: int) -> list[np.ndarray]:
    return [frame.image for frame in islice(open_sources(DEMO_CLIP)[0].frames(), count)]


def street_frames(count: int) -> list[np.ndarray]:
    """The 384 by 288 pixels of the demo clip where most people walk."""
    return [image[100:388, 250:634].copy() for image in demo_frames(count)]


def write_video(path: Path, images: list[np.ndarray]) -> Path:
    with VideoWriter(path, DEMO_RATE) as video:
        for index, image in enumerate(images):
            video.write(image, index / DEMO_RATE)
    return path


def write_frames(folder: Path, images: list[np.ndarray], truth: list[str]) -> Path:
    """A MOTChallenge sequence."""
    (folder / "img1").mkdir(parents=True)
    for number, image in enumerate(images, 1):
        cv2.imwrite(str(folder / "img1" / f"{number:06}.png"), image)
    write_rows(folder / "gt" / "gt.txt", truth)
    info = ["[Sequence]", f"seqLength={len(images)}", f"frameRate={DEMO_RATE}"]
    write_rows(folder / "seqinfo.ini", info)
    return folder


def write_squares(sequences: Path) -> Path:
    """A 96 by 64 sequence with a red box of class 1 on the left, and a blue one of class 3."""
    images, truth = np.full((6, 64, 96, 3), 114, np.uint8), []
    for index, image in enumerate(images):
        for kind, left, colour in ((1, 8 + index, (0, 0, 255)), (3, 62 - index, (255, 0, 0))):
            image[16:48, left : left + 24] = colour
            truth.append(f"{index + 1},{kind},{left},16,24,32,1,{kind},1")
    return write_frames(sequences / "squares-FRCNN", list(images), truth)


def read_rows(path: Path) -> np.ndarray:
    return np.loadtxt(path, delimiter=",", ndmin=2)


def longest_track(ids: np.ndarray | list[int]) -> int:
    """The most frames that one identity is in."""
    return int(np.bincount(np.asarray(ids, int), minlength=1).max())


def example(page: str, words: str) -> str:
    """The one code block of docs/<page>.md that has these words."""
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    (block,) = (each for each in re.findall(r"```\w+\n(.*?)```", text, re.S) if words in each)
    return block


def example_commands(page: str, words: str) -> list[list[str]]:
    return [shlex.split(line) for line in example(page, words).splitlines()]
