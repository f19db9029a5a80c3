# Table 4: training clips of 10 frames.
_base_ = "../hipwa_dancetrack.py"

train_dataloader = dict(dataset=dict(clip_length=10))
