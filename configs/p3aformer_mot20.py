# P3AFormer on MOT20. Trains on the first halves, and scores the second.
_base_ = "_base_/p3aformer.py"

train_dataloader = dict(
    dataset=dict(
        sources=dict(mot20=dict(type="LabelledVideos", data_root="data/MOT20/train", half="train"))
    )
)
val_dataloader = test_dataloader = dict(dataset=dict(data_root="data/MOT20/train", half="val"))
train_cfg = dict(max_iters=200 * 4468 // 8)  # epochs, frames, GPUs
