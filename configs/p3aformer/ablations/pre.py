# Pre.: pixel-wise prediction on one frame, and matching of boxes.
_base_ = "../../p3aformer_mot17.py"

model = dict(propagation=None, tracker=dict(compare="boxes"))
