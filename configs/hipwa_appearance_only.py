# The paper's tracker, with the shipped detector and appearance network: no position and no IoU.
_base_ = ["hipwa_default.py", "_base_/paper_tracker.py"]

model = dict(head=dict(banded=False), motion=None, tracker=_base_.pop("paper_tracker"))
