# The shipped detector, first stage: mostly stills, at a constant learning rate.
_base_ = ["../_base_/runtime.py", "../_base_/shipped_detector.py"]

# Pedestrians, people on vehicles and people who stand still, in the first halves.
_videos = dict(
    type="LabelledVideos",
    half="train",
    classes=[(1, 2, 7)],
    min_visibility=0.15,
    view=dict(scale=(0.25, 1.3)),
)
_stills = dict(type="CocoStills", data_root="data/stills")
train_dataloader = dict(
    batch_size=6,
    num_workers=0,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="ClipDataset",
        sources=dict(
            visible=dict(_stills, where=dict(boxes="visible"), weight=62),
            full_body=dict(_stills, where=dict(boxes="full_body"), weight=12),
            mot17=dict(_videos, data_root="data/MOT17/train", weight=11),
            mot17_6fps=dict(_videos, data_root="data/MOT17-6fps/train", weight=12),
            mot20=dict(_videos, data_root="data/MOT20/train", weight=3),
        ),
        clip_length=1,
        size=(448, 448),
        view=dict(scale=(0.33, 1.5), stretch=1.15, on_object=0.75, object_height=(45, 480)),
        mosaic=(0.15, 0.6, 0.25),
        pipeline=[dict(type="ClipColourJitter"), dict(type="ClipBlur")],
    ),
)

train_cfg = dict(type="DrawTrainLoop", max_iters=2750)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=5e-4, weight_decay=0.05, fused=True),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [dict(type="LinearLR", start_factor=0.02, by_epoch=False, end=100)]
default_hooks = dict(checkpoint=dict(interval=250))
randomness = dict(seed=1)

del _videos, _stills
