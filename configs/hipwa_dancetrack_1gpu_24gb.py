# Table 7's setting for one RTX 3090.
_base_ = "hipwa_dancetrack.py"

train_dataloader = dict(dataset=dict(clip_length=6))
