# Table 6: the body and the union.
_base_ = "../hipwa_dancetrack.py"

model = dict(encoder=dict(parts=None))
