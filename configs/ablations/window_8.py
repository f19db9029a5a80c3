# Table 5: a window of 8 frames. Test it with the checkpoint of its base.
_base_ = "../hipwa_dancetrack.py"

model = dict(tracker=dict(window=8))
