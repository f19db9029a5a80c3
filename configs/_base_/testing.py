# Validation and testing. A child config names the data: `dataset=dict(data_root=...)`.
val_dataloader = dict(
    sampler=None,
    dataset=dict(
        type="SequenceDataset",
        # For mmdet's `inference_mot`. Our models size a frame themselves, so it only packs.
        pipeline=[
            dict(type="TransformBroadcaster", transforms=[]),
            dict(type="mmdet.PackTrackInputs"),
        ],
    ),
)
val_evaluator = dict(type="TrackingMetric")
val_cfg = dict(type="SequenceValLoop")
test_dataloader = val_dataloader
test_evaluator = val_evaluator
test_cfg = dict(type="SequenceTestLoop")
