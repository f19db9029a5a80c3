# The full-size recipe with our additions. The parts with shipped weights are not trained.
_base_ = "hipwa_dancetrack.py"

model = dict(
    head=dict(banded=True),
    motion=dict(type="MotionTerm", weights="shipped://motion"),
    colour=dict(type="ColourTerm", weights="shipped://colour"),
    estimator=dict(type="BoxEstimator", weights="shipped://estimator"),
    tracker=dict(_delete_=True, type="SlidingWindowTracker"),
)
