"""Making up for a detector whose scores run low."""

# What the best detection of a video is expected to score.
_USUAL_BEST = 0.9


class ScoreStretch:
    """The factor that brings a video's best score so far up to the usual one.

    It never grows, so a detector that has once been sure is taken at its word in an empty scene.

    Args:
        limit: The largest factor.
    """

    def __init__(self, limit: float) -> None:
        self.factor = float(limit)

    def update(self, best_score: float) -> None:
        """Take the best score of a frame."""
        if best_score * self.factor > _USUAL_BEST:
            self.factor = max(_USUAL_BEST / best_score, 1.0)
