# +Pro.+Pre.+Ass.: the heat maps are matched, in place of their boxes.
_base_ = "pro_pre.py"

model = dict(tracker=dict(compare="heat_maps"))
