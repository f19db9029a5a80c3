# For MOT17's test server: trains on the whole training set, and writes a submission.
_base_ = "hipwa_mot17.py"

train_dataloader = dict(dataset=dict(sources=dict(mot17=dict(half=None))))
val_dataloader = val_evaluator = val_cfg = None
test_dataloader = dict(dataset=dict(data_root="data/MOT17/test", half=None))
test_evaluator = dict(format_only=True)
