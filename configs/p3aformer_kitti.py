# P3AFormer on KITTI. Trains on the first halves, and scores the second.
_base_ = ["_base_/p3aformer.py", "_base_/kitti.py"]

_base_.merge(_base_.pop("kitti"))
train_cfg = dict(max_iters=200 * 4020 // 8)  # epochs, frames, GPUs
