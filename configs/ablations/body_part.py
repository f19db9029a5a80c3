# Table 6: the body and its parts.
_base_ = "../hipwa_dancetrack.py"

model = dict(encoder=dict(union=False))
