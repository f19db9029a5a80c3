import pytest
from scoring_cases import walker, write_rows, write_sequence

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation import evaluate

WHOLE, TRAIN, VAL, RENUMBERED = range(1, 41), range(1, 22), range(22, 41), range(1, 20)


@pytest.fixture
def score(tmp_path):
    """Score one result per list of frames, each against one person seen in 40 frames."""

    def score(*results, half=None):
        for name, frames in zip("ab", results, strict=False):
            write_sequence(tmp_path / "gt" / name, walker(WHOLE, 1), length=40)
            write_rows(tmp_path / "run" / f"{name}.txt", walker(frames, 1))
        return evaluate(tmp_path / "gt", tmp_path / "run", half).as_dict()

    return score


@pytest.mark.parametrize(
    ("frames", "half", "note"),
    [
        (WHOLE, None, ""),
        (VAL, "val", ""),
        (TRAIN, "train", ""),
        (RENUMBERED, "val", "renumbered"),
        (WHOLE, "val", "left out"),
        (WHOLE, "train", "left out"),
    ],
)
def test_results_are_put_on_the_scored_frames(score, frames, half, note):
    scores = score(frames, half=half)
    assert scores["MOTA"] == 100
    assert [note in text for text in scores["notes"]] == ([True] if note else [])


@pytest.mark.parametrize("frames", [TRAIN, VAL, RENUMBERED])
def test_half_results_against_the_whole_need_to_be_asked_for(score, frames):
    with pytest.raises(InputError, match=rf"a\.txt: .* frames {frames[0]} to .* pass --half val"):
        score(frames)
    assert score(frames, half="all")["FN"] == 40 - len(frames)


def test_one_short_file_among_whole_ones_gets_a_note(score):
    (note,) = score(WHOLE, TRAIN)["notes"]
    assert "b.txt: has boxes only in frames 1 to 21 of 40" in note


@pytest.mark.parametrize(("frames", "half"), [(TRAIN, "val"), (VAL, "train")])
def test_the_wrong_half_is_refused(score, frames, half):
    with pytest.raises(InputError, match=f"does not fit the {half} half"):
        score(frames, half=half)


def test_labels_that_are_a_half_are_not_halved_again(tmp_path):
    truth = write_rows(tmp_path / "a" / "gt" / "gt_val_half.txt", walker(RENUMBERED, 1))
    write_rows(tmp_path / "run" / "a.txt", walker(RENUMBERED, 1))
    assert evaluate(truth, tmp_path / "run").as_dict()["MOTA"] == 100
    with pytest.raises(InputError, match="one half already"):
        evaluate(truth, tmp_path / "run", "val")


def test_frames_past_the_end_are_refused_only_where_the_end_is_known(score, tmp_path):
    with pytest.raises(InputError, match="line 41: frame 41, but the sequence has only 40"):
        score(range(1, 42))
    (tmp_path / "gt" / "a" / "seqinfo.ini").unlink()
    assert evaluate(tmp_path / "gt", tmp_path / "run").as_dict()["FP"] == 1


def test_a_missing_file_is_refused_unless_one_file_is_asked_for(score, tmp_path):
    score(WHOLE, WHOLE)
    (tmp_path / "run" / "a.txt").unlink()
    with pytest.raises(InputError, match=r"1 of 2 result files are missing \(a\.txt\)"):
        evaluate(tmp_path / "gt", tmp_path / "run")
    for truth in ("gt", "gt/b", "gt/b/gt/gt.txt"):
        scores = evaluate(tmp_path / truth, tmp_path / "run" / "b.txt").as_dict()
        assert list(scores["sequences"]) == ["b"]
