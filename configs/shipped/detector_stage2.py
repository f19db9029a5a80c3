# The shipped detector, second stage: more video and full-body boxes, as the learning rate falls.
_base_ = "detector_stage1.py"

load_from = "work_dirs/detector_stage1/iter_2750.pth"

train_dataloader = dict(
    dataset=dict(
        sources=dict(
            visible=dict(weight=42),
            full_body=dict(weight=13),
            mot17=dict(weight=19),
            mot17_6fps=dict(weight=21),
            mot20=dict(weight=5),
        )
    )
)
train_cfg = dict(max_iters=1500)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.1, by_epoch=False, end=20),
    dict(type="CosineAnnealingLR", eta_min_ratio=0.01, by_epoch=False),
]
randomness = dict(seed=2)
