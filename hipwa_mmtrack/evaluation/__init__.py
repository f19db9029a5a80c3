"""HOTA, CLEAR and Identity scores, through TrackEval. Nothing here imports torch."""

from hipwa_mmtrack.evaluation.evaluator import evaluate
from hipwa_mmtrack.evaluation.rules import RULES
from hipwa_mmtrack.evaluation.scores import Scores

__all__ = ["RULES", "Scores", "evaluate"]
