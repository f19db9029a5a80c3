"""Made-up videos, and configs shrunk until they train and track in about a second."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmengine.config import Config

from hipwa_mmtrack import load_config

SIZE = (128, 96)
_WIDTH = 32
_NARROWED = {"embed_dims", "feat_channels", "feedforward_channels", "fc_out_channels"}
_NARROWED |= {"in_channels", "out_channels"}


def moving_boxes(frame: int) -> np.ndarray:
    """(2, 4) xyxy: a wide object that moves right, and a tall one that moves left."""
    wide, tall = np.array([8, 10, 48, 40]), np.array([96, 46, 112, 90])
    return np.stack([wide, tall]) + frame * np.array([[2, 0, 2, 0], [-1, 0, -1, 0]])


def draw_frame(frame: int) -> np.ndarray:
    image = np.full((SIZE[1], SIZE[0], 3), 40, np.uint8)
    for channel, (left, top, right, bottom) in enumerate(moving_boxes(frame)):
        image[top:bottom, left:right, channel] = 240
    return image


def write_frames(folder: Path, count: int) -> None:
    folder.mkdir(parents=True)
    for frame in range(count):
        cv2.imwrite(str(folder / f"{frame:06}.png"), draw_frame(frame))


def write_mot_sequence(folder: Path, count: int) -> None:
    write_frames(folder / "img1", count)
    (folder / "gt").mkdir()
    rows = (
        f"{frame + 1},{identity},{left},{top},{right - left},{bottom - top},1,1,1\n"
        for frame in range(count)
        for identity, (left, top, right, bottom) in enumerate(moving_boxes(frame), start=1)
    )
    (folder / "gt" / "gt.txt").write_text("".join(rows))


def tiny_config(name: str, data_root: Path) -> Config:
    """A packaged config with the same modules, but narrow, shallow and with nothing to download."""
    cfg = load_config(name)
    model, detector = cfg.model, cfg.model.detector
    _narrow(model)
    detector.backbone.update(depth=18, base_channels=8, stem_channels=8, init_cfg=None)
    detector.backbone.update(frozen_stages=-1, norm_eval=False)
    stages = detector.backbone.get("out_indices", range(4))
    detector.neck.update(in_channels=[8 << stage for stage in stages], out_channels=_WIDTH)
    if detector.neck.type == "PixelDecoderNeck":
        detector.neck.update(
            feat_channels=_WIDTH,
            positional_encoding=dict(num_feats=_WIDTH // 2),
            norm_cfg=dict(type="GN", num_groups=4),
        )
        detector.bbox_head.update(embed_dims=_WIDTH, decoder=dict(num_layers=1))
    if detector.type == "DeformableDETR":
        detector.bbox_head.embed_dims = _WIDTH
    if model.type == "HiPWA":
        detector.neck.norm_cfg = detector.bbox_head.norm_cfg = dict(type="GN", num_groups=4)
        model.encoder.update(in_channels=_WIDTH, embed_dims=_WIDTH)
        model.head.embed_dims = _WIDTH
    model.test_size = SIZE

    dataset = cfg.train_dataloader.dataset
    cfg.train_dataloader.num_workers = 0
    dataset.update(size=SIZE, clip_length=2, view=dict(scale=(1, 1)))
    for each in (
        *dataset.sources.values(),
        cfg.val_dataloader.dataset,
        cfg.test_dataloader.dataset,
    ):
        each.update(data_root=str(data_root), include="*")
    return cfg


def _narrow(node: Any) -> None:
    for key, value in node.items():
        if isinstance(value, dict):
            _narrow(value)
        elif key in _NARROWED:
            node[key] = _WIDTH
        elif key in ("num_layers", "num_queries", "num_feats", "max_per_img"):
            node[key] = {"num_layers": 1, "num_feats": _WIDTH // 2}.get(key, 12)
