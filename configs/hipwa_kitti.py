# HiPWA on KITTI, which its paper does not use. Trains on the first halves, and scores the second.
_base_ = ["_base_/hipwa.py", "_base_/kitti.py"]

_base_.merge(_base_.pop("kitti"))
load_from = None  # the CrowdHuman detector has one class
