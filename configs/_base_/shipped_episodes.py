# The episodes of boxes, and the schedule, that the shipped terms and the estimator start from.
_base_ = "runtime.py"

# The shipped weights learned from tracks that did not doubt sudden growth.
model = dict(tracker=dict(growth_weight=0))

_real = dict(type="BoxVideos", detections="det/yolox.txt")
train_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="BoxEpisodes",
        sources=dict(
            dance=dict(
                _real,
                data_root="data/boxes/DanceTrack/train",
                simulated=0.2,
                strides=(1, 1, 1, 1, 2, 2, 3),
                weight=56,
            ),
            # The detector was trained on these halves, so its boxes there are too good.
            mot17=dict(
                _real, data_root="data/boxes/MOT17/train", half="train", simulated=0.55, weight=24
            ),
            mot20=dict(_real, data_root="data/MOT20/train", half="train", simulated=0.5, weight=2),
            sports=dict(
                type="BoxVideos",
                data_root="data/boxes/SportsMOT/train",
                strides=(1, 1, 2, 3),
                weight=12,
            ),
            kitti=dict(
                type="BoxVideos",
                data_root="data/boxes/KITTI/training",
                classes=(1, 2, 3, 4, 6),
                strides=(1, 1, 2),
                weight=6,
            ),
        ),
    ),
)

train_cfg = dict(type="DrawTrainLoop", max_iters=20_000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=2e-3, weight_decay=0.05, fused=True),
    paramwise_cfg=dict(bias_decay_mult=0),
    clip_grad=dict(max_norm=1),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.02, by_epoch=False, end=200),
    dict(type="CosineAnnealingLR", eta_min_ratio=0.01, by_epoch=False, begin=200),
]
default_hooks = dict(logger=dict(interval=500), checkpoint=dict(interval=2000))
log_processor = dict(window_size=500)
randomness = dict(seed=1)

del _real
