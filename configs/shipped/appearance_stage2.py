# The shipped appearance network, second stage: longer clips, seen from further away so that more
# people compete in each.
_base_ = "appearance.py"

load_from = "work_dirs/appearance/iter_8000.pth"

model = dict(training_boxes=dict(drop=0.1))
train_dataloader = dict(
    dataset=dict(
        sources=dict(mot17=dict(max_stride=6), mot20=dict(max_stride=6), stills=dict(weight=6)),
        clip_length=9,
        size=(512, 224),
        view=dict(scale=(0.24, 0.45)),
    )
)
train_cfg = dict(max_iters=2500)
optim_wrapper = dict(optimizer=dict(lr=2.5e-4))
randomness = dict(seed=2)
