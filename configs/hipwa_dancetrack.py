# HiPWA as published, on DanceTrack.
_base_ = "_base_/hipwa.py"

train_dataloader = dict(
    dataset=dict(
        sources=dict(dancetrack=dict(type="LabelledVideos", data_root="data/DanceTrack/train"))
    )
)
val_dataloader = test_dataloader = dict(dataset=dict(data_root="data/DanceTrack/val"))
train_cfg = dict(max_iters=80_000, val_interval=20_000)
