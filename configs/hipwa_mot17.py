# HiPWA as published, on MOT17 and CrowdHuman 1:1. Trains on the first halves, scores the second.
_base_ = "_base_/hipwa.py"

# MOT17 holds each video three times, once for each public detector.
mot17 = dict(data_root="data/MOT17/train", include="*-FRCNN")
train_dataloader = dict(
    dataset=dict(
        sources=dict(
            mot17=dict(mot17, type="LabelledVideos", half="train"),
            crowdhuman=dict(type="CrowdHumanStills", data_root="data/crowdhuman"),
        )
    )
)
val_dataloader = test_dataloader = dict(dataset=dict(mot17, half="val"))

del mot17
