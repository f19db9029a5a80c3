# Pre-trains the paper's detector on CrowdHuman's full-body boxes. The paper gives no schedule.
_base_ = ["_base_/runtime.py", "_base_/centernet_bifpn.py", "_base_/schedule.py"]

train_dataloader = dict(
    batch_size=8,  # on each of four GPUs
    num_workers=4,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="ClipDataset",
        sources=dict(crowdhuman=dict(type="CrowdHumanStills", data_root="data/crowdhuman")),
        clip_length=1,
        size=(1280, 1280),
        view=dict(scale=(0.4, 1.6)),
        pipeline=[dict(type="ClipColourJitter")],
    ),
)
train_cfg = dict(max_iters=45_000)
optim_wrapper = dict(optimizer=dict(lr=2e-4))
