# HiPWA as published. A child config names the data.
_base_ = ["runtime.py", "centernet_bifpn.py", "paper_tracker.py", "schedule.py", "testing.py"]

model = dict(
    encoder=dict(type="HierarchicalPartWholeEncoder"),
    head=dict(type="GlobalAssociationHead"),
    tracker=_base_.pop("paper_tracker"),
)

train_dataloader = dict(
    batch_size=1,  # one clip on each of four GPUs
    num_workers=4,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="ClipDataset",
        clip_length=8,
        size=(1280, 1280),
        view=dict(scale=(0.5, 1.3)),
        pipeline=[dict(type="ClipColourJitter")],
    ),
)

load_from = "work_dirs/crowdhuman_pretrain/iter_45000.pth"
