# The full-size recipe with our additions. The motion term is the shipped one, and is not trained.
_base_ = "hipwa_mot17.py"

model = dict(
    head=dict(banded=True),
    motion=dict(type="MotionTerm", weights="shipped://motion"),
    tracker=dict(_delete_=True, type="SlidingWindowTracker"),
)
