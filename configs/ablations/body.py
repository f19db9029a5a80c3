# Table 6: the body alone.
_base_ = "../hipwa_dancetrack.py"

model = dict(encoder=dict(parts=None, union=False))
