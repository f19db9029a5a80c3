# Where the generalisation starts: Faster R-CNN, Tracktor's detector, and matching of boxes.
_base_ = ["../../p3aformer_mot17.py", "../../_base_/p3aformer_faster_rcnn.py"]

model = dict(
    detector=dict(_base_.pop("faster_rcnn"), _delete_=True),
    propagation=None,
    tracker=dict(compare="boxes"),
)
