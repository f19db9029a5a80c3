# The shipped model. The configs in shipped/ train its parts.
_base_ = [
    "_base_/runtime.py",
    "_base_/shipped_detector.py",
    "_base_/shipped_appearance.py",
    "_base_/testing.py",
]

appearance = _base_.pop("appearance")
model = dict(
    detector=dict(
        weights="shipped://detector",
        # The calibration is from `hipwa calibrate`, on the first halves.
        bbox_head=dict(calibration=(3.13, 1.75), voting_iou=0.7),
        test_cfg=dict(score_thr=0.1, nms=dict(iou_threshold=0.6)),
    ),
    trunk=dict(appearance.trunk, weights="shipped://appearance"),
    encoder=dict(appearance.encoder, weights="shipped://appearance"),
    head=dict(appearance.head, weights="shipped://appearance"),
    motion=dict(type="MotionTerm", weights="shipped://motion"),
    colour=dict(type="ColourTerm", weights="shipped://colour"),
    estimator=dict(type="BoxEstimator", weights="shipped://estimator"),
    # These small tokens know little that the colours do not.
    tracker=dict(type="SlidingWindowTracker", appearance_weight=0.1),
)

val_dataloader = test_dataloader = dict(
    dataset=dict(data_root="data/MOT17/train", include="*-FRCNN", half="val")
)

del appearance
