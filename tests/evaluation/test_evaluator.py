import os
from pathlib import Path

import pytest
from scoring_cases import kitti_row, walker, write_rows, write_sequence

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation import evaluate, evaluator

DATA = Path(os.environ.get("HIPWA_DATA", Path(__file__).parents[2] / "data"))


def pick(scores, *names):
    return tuple(scores[name] for name in names)


def test_a_switch_halfway(tmp_path):
    truth = write_rows(tmp_path / "truth.txt", walker(range(1, 5), 1))
    results = write_rows(tmp_path / "run.txt", walker([1, 2], 5) + walker([3, 4], 10**15))
    scores = evaluate(truth, results).as_dict()
    # Each track shares 2 of the identity's 4 boxes, so AssA is 1/2 and HOTA is its square root.
    expected = {"HOTA": 100 * 0.5**0.5, "DetA": 100, "AssA": 50, "MOTA": 75, "IDF1": 50}
    assert scores["sequences"] == {"truth": pytest.approx(expected | {"IDSW": 1, "FP": 0, "FN": 0})}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_sequences_are_pooled_whatever_the_number_of_processes(tmp_path, monkeypatch):
    write_sequence(tmp_path / "gt" / "a", walker([1], 1), length=1)
    write_sequence(tmp_path / "gt" / "b", walker([1, 2, 3], 1), length=3)
    write_rows(tmp_path / "run" / "a.txt", [])
    write_rows(tmp_path / "run" / "b.txt", walker([1, 2, 3], 1))
    scores = evaluate(tmp_path / "gt", tmp_path / "run")
    assert scores.as_dict()["MOTA"] == 75
    assert "a.txt has no boxes" in scores.table()
    assert evaluate(tmp_path / "gt", tmp_path / "run", names=["b"]).as_dict()["MOTA"] == 100
    monkeypatch.setattr(evaluator, "_FRAMES_PER_PROCESS", 1)
    assert evaluate(tmp_path / "gt", tmp_path / "run", processes=2).table() == scores.table()


@pytest.mark.parametrize(("rules", "false_boxes"), [("MOT15", 3), ("MOT17", 2), ("MOT20", 1)])
def test_each_benchmark_forgives_its_own_distractors(tmp_path, rules, false_boxes):
    pedestrian, static_person, pram, car = "1,1,1", "0,7,1", "0,6,1", "0,3,1"
    tails = enumerate([pedestrian, static_person, pram, car])
    rows = [row for place, tail in tails for row in walker([1], place, 100 * place, tail)]
    path = write_rows(tmp_path / "boxes.txt", rows)
    assert pick(evaluate(path, path, rules=rules).as_dict(), "FP", "FN") == (false_boxes, 0)


def test_kitti_scores_two_classes_and_ignores_what_the_benchmark_does(tmp_path):
    labels = [
        kitti_row(0, 1, "Car", 0),
        kitti_row(0, 2, "Van", 100),
        kitti_row(0, 3, "Car", 200, truncation=1),
        kitti_row(0, -1, "DontCare", 300),
        kitti_row(0, 4, "Pedestrian", 400),
    ]
    write_rows(tmp_path / "training" / "label_02" / "0000.txt", labels)
    write_rows(tmp_path / "run" / "0000.txt", [kitti_row(0, n, "Car", 100 * n) for n in range(5)])
    for truth in ("", "training", "training/label_02", "training/label_02/0000.txt"):
        scores = evaluate(tmp_path / truth, tmp_path / "run").as_dict()
        assert pick(scores, "rules", "class", "FP", "FN") == ("KITTI", "car", 1, 0)
        assert pick(scores["classes"]["pedestrian"], "FP", "FN") == (0, 1)


def test_labels_with_nothing_to_score_are_refused(tmp_path):
    path = write_rows(tmp_path / "boxes.txt", walker([1], 1, tail="0"))
    with pytest.raises(InputError, match="no box to score"):
        evaluate(path, path)


def test_other_classes_are_not_dropped_quietly(tmp_path):
    path = write_rows(tmp_path / "boxes.txt", walker([1], 1) + walker([1], 2, 100, "1,3,1"))
    assert "only class 1" in evaluate(path, path).table()


def test_the_limit_on_identities(tmp_path):
    path = write_rows(tmp_path / "boxes.txt", (walker([n], n)[0] for n in range(1, 10_002)))
    with pytest.raises(InputError, match="20,002 true and tracked identities are past the limit"):
        evaluate(path, path)


@pytest.mark.parametrize(
    ("truth", "results", "published"),
    [
        ("MOT17/train", "MOT17-MPNTrack", {"HOTA": 59.3, "MOTA": 59.133, "IDF1": 68.001}),
        ("KITTI/training", "KITTI-CIWT", {"HOTA": 66.306, "MOTA": 76.327}),
    ],
)
def test_published_scores(truth, results, published):
    if not (DATA / "results" / results).is_dir():
        pytest.skip(f"needs results/{results} in data/ or $HIPWA_DATA")
    scores = evaluate(DATA / "boxes" / truth, DATA / "results" / results).as_dict()
    assert {name: round(scores[name], 3) for name in published} == published
