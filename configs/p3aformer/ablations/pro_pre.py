# Pro.+Pre.: pixel-wise propagation and prediction, and matching of boxes.
_base_ = "../../p3aformer_mot17.py"

model = dict(tracker=dict(compare="boxes"))
