"""What keeps a crowd's memory small must change no score."""

import numpy as np
import pytest

from hipwa_mmtrack.evaluation import filtering, timesteps
from hipwa_mmtrack.evaluation.metrics import Metrics
from hipwa_mmtrack.io.box_files import BoxTable


def crowd(rng, places, classes):
    frames, ids = np.nonzero(rng.random((12, len(places))) < 0.9)
    corners = places[ids] + rng.normal(0, 4, (len(ids), 2))
    ones = np.ones(len(ids))
    return BoxTable(frames, ids, np.hstack([corners, corners + 40]), ones, classes[ids], ones)


def test_sparse_overlaps_and_short_stretches_score_as_whole_ones(monkeypatch):
    rng = np.random.default_rng(0)
    places = rng.uniform(0, 300, (60, 2))
    truth, tracks = crowd(rng, places, rng.choice([1, 1, 8], 60)), crowd(rng, places, np.ones(60))
    scores = []
    for dense, stretch in ((10**9, 10**9), (0, 5)):
        monkeypatch.setattr(timesteps, "_MAX_DENSE", dense)
        monkeypatch.setattr(filtering, "_FRAMES_AT_ONCE", stretch)
        kept = filtering.filter_boxes(truth, tracks, "MOT17", "pedestrian")
        assert len(kept[1]) < len(tracks)
        scores.append(Metrics.measure(*kept).summary())
    assert 30 < scores[0]["HOTA"] < 90
    assert scores[1] == pytest.approx(scores[0], abs=1e-9)
