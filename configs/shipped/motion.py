# The shipped motion term, trained on boxes alone.
_base_ = "../_base_/shipped_episodes.py"

model = dict(
    type="MotionLearner",
    motion=dict(type="MotionTerm"),
    # Looser than the default, so that the term meets more doubtful and long-lost tracks.
    tracker=dict(lost_seconds=3, weak_seconds=100, birth_score=0.5, confirm_score=0.8),
    guided_episodes=0,
)
