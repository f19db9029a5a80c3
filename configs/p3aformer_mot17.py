# P3AFormer on MOT17. Trains on the first halves, and scores the second.
_base_ = "_base_/p3aformer.py"

# MOT17 holds each video three times, once for each public detector.
mot17 = dict(data_root="data/MOT17/train", include="*-FRCNN")
train_dataloader = dict(
    dataset=dict(sources=dict(mot17=dict(mot17, type="LabelledVideos", half="train")))
)
val_dataloader = test_dataloader = dict(dataset=dict(mot17, half="val"))
train_cfg = dict(max_iters=200 * 2664 // 8)  # epochs, frames, GPUs

del mot17
