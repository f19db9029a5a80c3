# For MOT20's test server: trains on the whole training set, and writes a submission.
_base_ = "hipwa_mot20.py"

train_dataloader = dict(dataset=dict(sources=dict(mot20=dict(half=None))))
val_dataloader = val_evaluator = val_cfg = None
test_dataloader = dict(dataset=dict(data_root="data/MOT20/test", half=None))
test_evaluator = dict(format_only=True)
