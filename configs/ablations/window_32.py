# Table 5: a window of 32 frames. Test it with the checkpoint of its base.
_base_ = "../hipwa_dancetrack.py"

model = dict(tracker=dict(window=32))
