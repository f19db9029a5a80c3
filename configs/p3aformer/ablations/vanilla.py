# None of the three techniques: Deformable DETR, and matching of boxes.
_base_ = ["../../p3aformer_mot17.py", "../../_base_/p3aformer_deformable_detr.py"]

model = dict(
    detector=dict(_base_.pop("deformable_detr"), _delete_=True),
    propagation=None,
    tracker=dict(compare="boxes"),
)
