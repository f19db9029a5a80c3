import numpy as np
import pytest
from scoring_cases import kitti_row, walker, write_rows

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.kitti import (
    KITTI_CLASSES,
    KittiResultWriter,
    find_kitti_sequences,
    is_kitti_file,
    read_kitti,
)
from hipwa_mmtrack.tracks import Tracks


def test_labels_keep_their_frames_and_their_dontcare_regions(tmp_path):
    rows = [
        kitti_row(2, 0, "Van", 30, truncation=1),
        kitti_row(0, -1, "DontCare", 10),
        kitti_row(0, -1, "DontCare", 20),
    ]
    table = read_kitti(write_rows(tmp_path / "0000.txt", rows))
    assert table.frames.tolist() == [0, 0, 2]
    assert table.classes.tolist() == [KITTI_CLASSES[name] for name in ["DontCare"] * 2 + ["Van"]]
    assert table.scores.tolist() == [0, 0, 1]
    assert table.at(2).boxes.tolist() == [[30, 0, 80, 50]]
    assert table.at(2).truncation.tolist() == [1]


def test_an_identity_is_unique_within_its_class(tmp_path):
    rows = [kitti_row(0, 1, "Car", 0), kitti_row(0, 1, "Pedestrian", 0)]
    assert len(read_kitti(write_rows(tmp_path / "a.txt", rows))) == 2
    with pytest.raises(InputError, match="line 3: identity 1 is in frame 0 twice"):
        read_kitti(write_rows(tmp_path / "a.txt", [*rows, kitti_row(0, 1, "car", 9)]))


def test_formats_are_told_apart(tmp_path):
    kitti = write_rows(tmp_path / "a.txt", ["A title", "", kitti_row(0, 1, "Car", 0)])
    mot = write_rows(tmp_path / "b.txt", walker([1], 1, left=5))
    assert is_kitti_file(kitti)
    assert not is_kitti_file(mot)
    with pytest.raises(InputError, match="line 1: '5' is not a KITTI class"):
        read_kitti(mot)


def test_lengths_come_from_images_the_sequence_map_or_the_labels(tmp_path):
    for name in ("0000", "0001"):
        write_rows(tmp_path / "label_02" / f"{name}.txt", [kitti_row(4, 1, "Car", 0)])
    write_rows(tmp_path / "evaluate_tracking.seqmap.training", ["0001 empty 000000 000009"])
    write_rows(tmp_path / "image_02" / "0002" / "000000.png", [])
    found = [
        (sequence.name, sequence.length, sequence.ground_truth_path is not None)
        for sequence in find_kitti_sequences(tmp_path)
    ]
    assert found == [("0000", 5, True), ("0001", 9, True), ("0002", 1, False)]


def test_results_have_the_benchmarks_eighteen_columns(tmp_path):
    with KittiResultWriter(tmp_path / "0000.txt", ["car", "pedestrian"]) as writer:
        writer.write(0, Tracks(*map(np.array, ([4], [[1.5, 2, 11.5, 22]], [0.75], [1], [0]))))
    assert (tmp_path / "0000.txt").read_text() == (
        "0 4 Pedestrian -1 -1 -10 1.50 2.00 11.50 22.00 -1 -1 -1 -1000 -1000 -1000 -10 0.7500\n"
    )
