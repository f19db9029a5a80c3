import numpy as np
import pytest
from scipy.special import expit
from scoring_cases import walker, write_rows

from hipwa_mmtrack.evaluation.calibration import fit_calibration
from hipwa_mmtrack.evaluation.detection import average_precision
from hipwa_mmtrack.io.box_files import read_ground_truth


def test_average_precision_spares_boxes_on_ignored_people(tmp_path):
    rows = walker([1], 1) + walker([1], 2, left=100) + walker([1], 3, left=200, tail="0,7,1")
    truth = read_ground_truth(write_rows(tmp_path / "gt.txt", rows))
    # By falling score: a still person, a hit, a false box, a hit.
    lefts_and_scores = [(200, 0.9), (0, 0.8), (300, 0.7), (100, 0.6)]
    found = np.array([[left, 10, left + 20, 50, score, 0] for left, score in lefts_and_scores])
    scores = average_precision([(truth, found)], classes=[(1,)], ignored=[7])
    # Precision is 1 at 51 of COCO's 101 recalls, and 2/3 at the rest.
    assert scores["mAP_50"] == pytest.approx(100 * (51 + 50 * 2 / 3) / 101)
    assert scores["AR"] == 100


def test_calibration_finds_the_line_that_made_the_answers():
    # At logits 0 and 1, a quarter and three quarters of the boxes are right.
    right = np.array([1, 0, 0, 0, 1, 1, 1, 0], bool)
    line = fit_calibration(expit(np.repeat([0.0, 1.0], 4)), right)
    assert line == pytest.approx((2 * np.log(3), -np.log(3)), abs=1e-3)
