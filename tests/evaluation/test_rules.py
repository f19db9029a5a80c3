import pytest
from scoring_cases import walker, write_rows

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation.ground_truth import load_ground_truth
from hipwa_mmtrack.evaluation.rules import choose_rules

STREET = walker([1], 1, tail="1,1,0.5") + walker([1], 2, tail="0,7,1")
CROWD = [row for identity in range(50) for row in walker([1], identity, tail="1,1,0.5")]


def rules_of(path, rows, requested=None):
    (truth,) = load_ground_truth(write_rows(path, rows))
    return choose_rules(truth, requested)


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("MOT17-copy", walker([1], 1, tail="1,-4.1,-7.3,0"), "MOT15"),
        ("clip", walker([1], 1, tail="1,0,1"), "MOT15"),
        ("clip", walker([1], 1), "DanceTrack"),
        ("clip", STREET, "MOT17"),
        ("clip", CROWD, "MOT20"),
        ("MOT20-01", STREET, "MOT20"),
        ("MOT16-04", CROWD, "MOT16"),
    ],
)
def test_rules_follow_the_content_and_names_only_break_ties(tmp_path, name, rows, expected):
    assert rules_of(tmp_path / f"{name}.txt", rows) == expected


@pytest.mark.parametrize(
    ("rows", "requested", "message"),
    [
        (walker([1], 1, tail="1"), "MOT17", "need classes from 1"),
        (STREET + walker([1], 3, tail="1,80,1"), None, r"not \[1, 7, 80\]; pass --rules MOT15"),
        (STREET, "KITTI", "MOTChallenge labels cannot be scored by the KITTI rules"),
        (STREET, "MOT99", "unknown rules"),
    ],
)
def test_rules_that_cannot_apply_are_refused(tmp_path, rows, requested, message):
    with pytest.raises(InputError, match=message):
        rules_of(tmp_path / "clip.txt", rows, requested)
