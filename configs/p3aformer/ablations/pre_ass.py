# Pre.+Ass.: pixel-wise prediction on one frame, and pixel-wise association.
_base_ = "../../p3aformer_mot17.py"

model = dict(propagation=None)
