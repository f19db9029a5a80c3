# Table 7's setting for one V100.
_base_ = "hipwa_dancetrack.py"

train_dataloader = dict(dataset=dict(size=(1560, 1560)))
