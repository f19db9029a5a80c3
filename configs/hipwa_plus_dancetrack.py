# The full-size recipe with our additions. The shipped motion and colour terms are not trained.
_base_ = "hipwa_dancetrack.py"

model = dict(
    head=dict(banded=True),
    motion=dict(type="MotionTerm", weights="shipped://motion"),
    colour=dict(type="ColourTerm", weights="shipped://colour"),
    tracker=dict(_delete_=True, type="SlidingWindowTracker"),
)
