# A small P3AFormer that learns one short clip by heart on a CPU, and is scored on the same clip.
# It shows that the model learns, and is no benchmark. docs/p3aformer.md makes the clip.
_base_ = ["../_base_/runtime.py", "../_base_/p3aformer_model.py", "../_base_/testing.py"]

_clip, _size, _width = "work_dirs/MOT17-09-clip", (384, 216), 64
model = dict(
    detector=dict(
        backbone=dict(
            depth=18, frozen_stages=2, init_cfg=dict(checkpoint="hf://timm/resnet18.a1_in1k")
        ),
        neck=dict(
            in_channels=[64, 128, 256, 512],
            feat_channels=_width,
            out_channels=_width,
            norm_cfg=dict(type="GN", num_groups=8),
            encoder=dict(
                num_layers=1,
                layer_cfg=dict(
                    self_attn_cfg=dict(embed_dims=_width, num_heads=4, num_points=2),
                    ffn_cfg=dict(embed_dims=_width, feedforward_channels=2 * _width),
                ),
            ),
            positional_encoding=dict(num_feats=_width // 2, normalize=True),
        ),
        bbox_head=dict(
            embed_dims=_width,
            num_queries=20,
            decoder=dict(num_layers=2, num_heads=4, feedforward_channels=2 * _width),
        ),
    ),
    test_size=_size,
)

train_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="ClipDataset",
        sources=dict(clip=dict(type="LabelledVideos", data_root=_clip, max_stride=1)),
        clip_length=2,
        size=_size,
        view=dict(scale=(0.2, 0.2), flip=0),  # the whole 1080p frame, as it is
    ),
)
val_dataloader = test_dataloader = dict(dataset=dict(data_root=_clip))

train_cfg = dict(type="DrawTrainLoop", max_iters=1000, val_interval=250)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=1e-3, weight_decay=1e-4, fused=True),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.1))),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.1, by_epoch=False, end=30),
    dict(type="PolyLR", power=0.9, by_epoch=False),
]
randomness = dict(seed=0)

del _clip, _size, _width
