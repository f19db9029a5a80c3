# The shipped appearance network, trained on jittered true boxes with no detector.
_base_ = ["../_base_/runtime.py", "../_base_/shipped_appearance.py"]

model = dict(
    _base_.pop("appearance"),
    type="HiPWA",
    training_boxes=dict(jitter=0.03, drop=0.2),
    appearance_losses=dict(feature_weight=0.2),
)

_videos = dict(type="LabelledVideos", half="train", classes=[(1, 2, 7)], min_visibility=0.08)
train_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="ClipDataset",
        sources=dict(
            mot17=dict(_videos, data_root="data/MOT17/train", max_stride=10, weight=44),
            mot17_6fps=dict(_videos, data_root="data/MOT17-6fps/train", max_stride=2, weight=30),
            mot20=dict(_videos, data_root="data/MOT20/train", max_stride=10, weight=14),
            stills=dict(
                type="CocoStills", data_root="data/stills", view=dict(scale=(0.6, 1.5)), weight=12
            ),
        ),
        clip_length=5,
        size=(640, 288),
        view=dict(scale=(0.3, 0.7), stretch=1.2, on_object=1.0, min_in_view=0.35),
        # A turn of hue dresses the few hundred people of these videos in new clothes.
        pipeline=[dict(type="ClipColourJitter", hue=180)],
    ),
)

train_cfg = dict(type="DrawTrainLoop", max_iters=8000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=6e-4, weight_decay=0.05, fused=True),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0),
    clip_grad=dict(max_norm=2),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.02, by_epoch=False, end=100),
    dict(type="CosineAnnealingLR", eta_min_ratio=0.01, by_epoch=False, begin=100),
]
default_hooks = dict(logger=dict(interval=200))
log_processor = dict(window_size=200)
randomness = dict(seed=1)

del _videos
