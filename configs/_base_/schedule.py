# AdamW, with a warm-up and a cosine that ends wherever `train_cfg.max_iters` does.
train_cfg = dict(type="DrawTrainLoop", max_iters=20_000, val_interval=5000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=5e-5, weight_decay=0.05),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.02, by_epoch=False, end=200),
    dict(type="CosineAnnealingLR", eta_min_ratio=0.01, by_epoch=False),
]
