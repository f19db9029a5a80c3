# The paper's tracker: appearance alone, on confident detections, with no memory past the window.
paper_tracker = dict(
    type="SlidingWindowTracker",
    window=24,
    match_threshold=0.3,
    min_score=0.5,
    birth_score=0.5,
    confirm_score=0.5,
    lost_seconds=None,
    memory=0,
    camera_motion=False,
)
