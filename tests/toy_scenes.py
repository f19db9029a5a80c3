"""Made-up sequences of coloured walkers, and a HiPWA small enough to train on them in a test."""

import cv2
import numpy as np
from scoring_cases import write_rows

from hipwa_mmtrack import load_config
from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead

WIDTH, HEIGHT = 160, 96
COLOURS = [(40, 40, 230), (40, 230, 40), (230, 40, 40), (40, 220, 220)]


def write_scene(folder, length=16, people=3, seed=0, empty_frames=()):
    """People who change places at random in every frame, so only their colour tells them apart."""
    rng = np.random.default_rng(seed)
    (folder / "img1").mkdir(parents=True)
    truth, detections = [], []
    for frame in range(1, length + 1):
        image = rng.integers(90, 140, (HEIGHT, WIDTH, 3), np.uint8)
        places = rng.permutation(4)[: 0 if frame in empty_frames else people]
        for person, place in enumerate(places):
            left, top = 6 + 38 * place, rng.integers(8, 36)
            image[top : top + 52, left : left + 28] = COLOURS[person]
            truth.append(f"{frame},{person},{left},{top},28,52,1,1,1")
            detections.append(f"{frame},-1,{left},{top},28,52,0.95,-1,-1,-1")
        cv2.imwrite(str(folder / "img1" / f"{frame:06d}.png"), image)
    write_rows(folder / "gt" / "gt.txt", truth)
    write_rows(folder / "det" / "det.txt", detections)
    write_rows(folder / "seqinfo.ini", ["[Sequence]", f"seqLength={length}", "frameRate=10"])
    return folder


def one_hot_head(**options):
    """A head that passes tokens through, so that equal ones match and unequal ones do not."""
    head = GlobalAssociationHead(8, 1, **options).eval().requires_grad_(False)
    for layer in (head.encoder, head.decoder):
        for last in (layer.output, layer.feed_forward[-1]):
            last.weight.zero_(), last.bias.zero_()
    return head


def tiny_options(data_root):
    """Shrinks configs/hipwa_mot17.py, and points it at a folder of scenes."""
    data = {
        f"{name}.{key}": value
        for name in (
            "train_dataloader.dataset.sources.mot17",
            "val_dataloader.dataset",
            "test_dataloader.dataset",
        )
        for key, value in dict(data_root=str(data_root), include="*").items()
    }
    return {
        **data,
        **TINY_NETWORKS,
        "load_from": None,
        "randomness": dict(seed=0),
        "train_dataloader.num_workers": 0,
        "train_dataloader.dataset.sources.crowdhuman": None,
        "train_dataloader.dataset.clip_length": 3,
        "train_dataloader.dataset.size": (WIDTH, HEIGHT),
        "train_dataloader.dataset.view": dict(scale=(1, 1)),
        "train_dataloader.dataset.pipeline": [],
        "optim_wrapper.optimizer.lr": 2e-3,
        "param_scheduler": None,
    }


TINY_NETWORKS = {
    "model.test_size": (WIDTH, HEIGHT),
    "model.detector.backbone": dict(
        depth=18, base_channels=8, init_cfg=None, frozen_stages=-1, norm_eval=False
    ),
    "model.detector.neck": dict(
        in_channels=[8, 16, 32, 64],
        out_channels=16,
        num_layers=1,
        norm_cfg=dict(type="GN", num_groups=2),
    ),
    "model.detector.bbox_head": dict(
        in_channels=16, feat_channels=16, stacked_convs=1, norm_cfg=dict(type="GN", num_groups=2)
    ),
    "model.encoder": dict(in_channels=16, embed_dims=32, num_heads=2, pool_size=(2, 2)),
    "model.head": dict(embed_dims=32, num_heads=2),
}


def tiny_config(data_root, work_dir, **options):
    cfg = load_config("hipwa_mot17", tiny_options(data_root))
    cfg.merge_from_dict(dict(options, work_dir=str(work_dir)))
    return cfg
