# Adapts the shipped appearance network and motion term to the labelled sequences in $SEQUENCES.
_base_ = ["hipwa_default.py", "_base_/schedule.py"]

model = dict(type="MotionLearner", detector=None, batch_frames=64)

sequences = dict(data_root="{{$SEQUENCES:data/mine}}")
train_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DrawSampler"),
    dataset=dict(
        type="ZippedDatasets",
        clips=dict(
            type="ClipDataset",
            sources=dict(mine=dict(sequences, type="LabelledVideos", max_stride=8)),
            clip_length=5,
            size=(640, 288),
            view=dict(scale=(0.35, 1.0), on_object=1.0),
            pipeline=[dict(type="ClipColourJitter")],
        ),
        episodes=dict(type="BoxEpisodes", sources=dict(mine=dict(sequences, type="BoxVideos"))),
    ),
)
train_cfg = dict(max_iters=500)
optim_wrapper = dict(optimizer=dict(lr=1e-4))
val_dataloader = val_evaluator = val_cfg = None

del sequences
