import numpy as np
import pytest
from scoring_cases import walker, write_rows

from hipwa_mmtrack.evaluation.coverage import MISSED, Switch, find_covering_tracks, find_switches
from hipwa_mmtrack.evaluation.metrics import Metrics
from hipwa_mmtrack.io.box_files import read_results


def table(tmp_path, rows):
    return read_results(write_rows(tmp_path / "boxes.txt", rows))


def test_a_track_keeps_its_match_and_a_switch_spans_a_gap(tmp_path):
    truth = table(tmp_path, walker(range(1, 5), 1))
    # In frame 2, track 6 fits better, but track 5 still overlaps by 2/3.
    tracks = table(tmp_path, walker([1, 2], 5, left=4) + walker([2, 4], 6))
    covering = find_covering_tracks(truth, tracks)
    assert covering.tolist() == [5, 5, MISSED, 6]
    assert find_switches(truth, covering) == [Switch(before=1, after=3)]


@pytest.mark.parametrize("seed", range(5))
def test_the_switches_found_are_those_that_trackeval_counts(tmp_path, seed):
    random = np.random.default_rng(seed)

    def jostling_crowd():
        present = np.argwhere(random.random((60, 4)) < 0.6)
        rows = (walker([1 + frame], who, random.integers(25))[0] for frame, who in present)
        return table(tmp_path, rows)

    truth, tracks = jostling_crowd(), jostling_crowd()
    covering = find_covering_tracks(truth, tracks)
    counted = Metrics.measure(truth, tracks).summary()
    assert len(find_switches(truth, covering)) == counted["IDSW"] > 0
    assert (covering == MISSED).sum() == counted["FN"]
