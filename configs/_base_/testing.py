# Validation and testing. A child config names the data: `dataset=dict(data_root=...)`.
val_dataloader = dict(sampler=None, dataset=dict(type="SequenceDataset"))
val_evaluator = dict(type="TrackingMetric")
val_cfg = dict(type="SequenceValLoop")
test_dataloader = val_dataloader
test_evaluator = val_evaluator
test_cfg = dict(type="SequenceTestLoop")
