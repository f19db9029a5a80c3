import numpy as np
import pytest

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_files import read_detections, read_ground_truth, read_results
from hipwa_mmtrack.io.limits import MAX_BOXES_PER_FRAME

CLEAN = "1,7,10.5,20,30,40,0.5\n3,8,1,2,3,4,1\n"
ROW = "1,1,0,0,5,5,1\n"


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "boxes.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.strip(),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("\n", "\n\n  \n# a comment\n"),
        CLEAN.replace("\n", ",-1,-1,-1\n"),
        CLEAN.replace("7", '"7"'),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "2024 run 3, café\n\nframe,id,bb_left,bb_top,bb_width,bb_height,conf\n" + CLEAN,
        "1.0e0,7.0,1.05E+01,2e1,30,40,5e-1\n3,8,1,2,3,4,1\n",
        "".join(reversed(CLEAN.splitlines(keepends=True))),
    ],
)
@pytest.mark.parametrize("read", [read_results, read_detections])
def test_a_messy_file_reads_as_the_clean_one(file, read, text):
    table = read(file(text))
    assert table.frames.tolist() == [0, 2]
    assert table.ids.tolist() == [7, 8]
    assert table.boxes.tolist() == [[10.5, 20, 40.5, 60], [1, 2, 4, 6]]
    assert table.scores.tolist() == [0.5, 1]
    assert table.classes.tolist() == [-1, -1]


@pytest.mark.parametrize("text", ["", "\n\n", "\ufeff", "frame,id,x,y,w,h\n"])
@pytest.mark.parametrize("read", [read_results, read_detections, read_ground_truth])
def test_an_empty_file_has_no_boxes(file, read, text):
    assert read(file(text)).at(0).boxes.shape == (0, 4)


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        ("", (1, -1, 1)),
        (",0", (0, -1, 1)),
        (",1,7", (1, 7, 1)),
        (",0,7,0.25", (0, 7, 0.25)),
        (",1,1,-1", (1, 1, 1)),
        (",1,7,0.25,-1", (1, 7, 0.25)),
        (",-1,-1,-1,-1", (1, -1, 1)),
        (",1,4.15,0.35,0", (1, -1, 1)),
        (",1,0,0,0", (1, -1, 1)),
    ],
)
def test_flag_class_and_visibility_from_six_to_ten_columns(file, tail, expected):
    table = read_ground_truth(file(f"1,1,0,0,5,5{tail}"))
    assert (table.scores[0], table.classes[0], table.visibility[0]) == expected


def test_a_frame_keeps_the_order_of_the_file(file):
    table = read_results(file("2,9,0,0,1,1\n1,5,0,0,1,1\n2,3,0,0,1,1\n4,1,0,0,1,1\n"))
    assert [table.at(index).ids.tolist() for index in range(5)] == [[5], [9, 3], [], [1], []]
    assert table[table.ids > 4].frames.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_results, ROW + "\n0,1,0,0,5,5,1", "line 3: frame 0, but frames count from 1; add 1"),
        (read_results, "1.5,1,0,0,5,5", "line 1: frame 1.5 is not a whole"),
        (read_results, "1700000000,1,0,0,5,5", "line 1: frame 1700000000 is past the limit"),
        (read_results, "1,1.5,0,0,5,5", "line 1: identity 1.5 is not a whole"),
        (read_results, "1,-1,0,0,5,5", "line 1: identity -1 is negative; are these detections"),
        (read_results, ROW + "2,1,0,0,5,5,1\n" + ROW, "line 3: identity 1 is in frame 1 twice"),
        (read_results, ROW + "2,1,0,0", "line 2: 4 columns, but the first row has 7"),
        (read_results, "1,1,0,0,5", "line 1: 5 columns; expected 6 to 10"),
        (read_results, "1,1,oops,0,5,5,1\n" + ROW, "line 1: column 3 is 'oops', not a number"),
        (read_results, "1\t\t0\t0\t5\t5\t1", "line 1: column 2 is '', not a number"),
        (read_results, ROW + "2,1,nan,0,5,5,1", "line 2: a value is NaN"),
        (read_results, "<html>Not found</html>", "line 1: expected rows of numbers"),
        (read_results, "id,frame,x,y,w,h,score\n" + ROW, "line 1: column 1 is 'id'"),
        (read_results, "frame,id,x1,y1,x2,y2,score\n" + ROW, "line 1: column 5 is 'x2'"),
        (read_detections, ROW + "1,-1,0,0,5,5,93.6", "line 2: score 93.6 .* rescale column 7"),
        (read_detections, "1,-1,0,0,5,5,-0.5", "line 1: score -0.5 is not between 0 and 1"),
        (read_detections, "1,-1,0,0,-5,5,1", "line 1: the box has a negative size"),
        (read_ground_truth, "1,1,0,0,5,5,0.9", "line 1: column 7 is 0.9"),
        (read_ground_truth, ROW * 2, "line 2: identity 1 is in frame 1 twice"),
    ],
)
def test_a_fault_names_the_file_the_line_and_the_cause(file, read, text, message):
    with pytest.raises(InputError, match=f"boxes.txt, {message}"):
        read(file(text))


def test_utf16_is_refused_rather_than_read_as_empty(file):
    with pytest.raises(InputError, match="UTF-8"):
        read_results(file(CLEAN, "utf-16"))


def test_frames_past_a_known_length_are_refused(file):
    assert len(read_detections(file(CLEAN), length=3)) == 2
    with pytest.raises(InputError, match="line 2: frame 3, but the sequence has only 2 frames"):
        read_detections(file(CLEAN), length=2)


def test_the_limit_on_boxes_per_frame(file):
    table = read_detections(file(ROW * MAX_BOXES_PER_FRAME))
    assert np.bincount(table.frames).tolist() == [MAX_BOXES_PER_FRAME]
    with pytest.raises(InputError, match="frame 1 has more than the limit"):
        read_detections(file(ROW * (MAX_BOXES_PER_FRAME + 1)))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        read_results(tmp_path / "absent.txt")
