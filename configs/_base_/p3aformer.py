# P3AFormer with the published recipe. A child config names the data, and turns the recipe's 200
# epochs into `train_cfg.max_iters`.
_base_ = ["runtime.py", "p3aformer_model.py", "testing.py"]

train_dataloader = dict(
    batch_size=1,  # one pair of frames on each of eight GPUs
    num_workers=4,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="ClipDataset",
        clip_length=2,
        size=(1440, 800),
        view=dict(scale=(0.4, 1.2)),
        mosaic=(0.5, 0.5),
        mixup=0.5,
        pipeline=[dict(type="ClipColourJitter")],
    ),
)

train_cfg = dict(type="DrawTrainLoop", val_interval=10_000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=6e-5, weight_decay=1e-4),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [dict(type="PolyLR", power=0.9, by_epoch=False)]
