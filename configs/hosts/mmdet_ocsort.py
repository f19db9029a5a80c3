# mmdet's OC-SORT, with only its tracker replaced.
_base_ = "mmdet::ocsort/ocsort_yolox_x_8xb4-amp-80e_crowdhuman-mot17halftrain_test-mot17halfval.py"

custom_imports = dict(imports=["hipwa_mmtrack.plugin"])
model = dict(tracker=dict(_delete_=True, type="SlidingWindowTracker", frame_rate=30))
