"""`hipwa demo` and `hipwa track`, with the shipped weights."""

import errno
import os
import shutil
import signal
from collections import Counter
from importlib.resources import files

import av
import numpy as np
import pytest
from scoring_cases import walker, write_rows, write_sequence
from toy_scenes import write_scene

from hipwa_mmtrack import track_video
from hipwa_mmtrack.cli.main import main
from hipwa_mmtrack.io.box_files import read_results
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.models.hipwa.model import HiPWA

DEMO = files("hipwa_mmtrack") / "assets" / "demo.mp4"
GIVEN = ["--detections", "det/det.txt"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    interrupt = signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # background jobs ignore it
    yield
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, handler)


def pictures(path):
    with av.open(str(path)) as video:
        assert video.streams.video[0].codec_context.name == "h264"
        return [frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)]


def errors(capsys):
    return [line for line in capsys.readouterr().err.splitlines() if line.startswith("hipwa: ")]


def boxes_only(folder, rows, length):
    write_rows(write_sequence(folder, [], length) / "det" / "det.txt", rows)
    return str(folder)


def test_the_demos_walkers_keep_their_identities():
    assert main(["demo", "--out", "seen"]) == 0
    results = read_results("seen/demo.txt")
    lives = Counter(results.ids.tolist())
    assert len(pictures("seen/demo.mp4")) == 100
    assert len(results) > 500
    assert sum(life >= 60 for life in lives.values()) >= 5
    assert len(lives) < 2 * np.bincount(results.frames).max()


def test_a_half_keeps_the_sequences_frame_numbers(tmp_path):
    source = boxes_only(tmp_path / "a", walker(range(1, 11), -1), 10)
    assert main(["track", source, *GIVEN, "--half", "val"]) == 0
    rows = (tmp_path / "outputs" / "a.txt").read_text().splitlines()
    assert [row.split(",")[:3] for row in rows] == [[str(f), "1", "0.00"] for f in range(7, 11)]
    assert os.listdir("outputs") == ["a.txt"]


def test_interpolation_fills_short_gaps_only(tmp_path):
    rows = walker(range(1, 11), -1) + walker([*range(14, 20), 60, 61], -1, left=2)
    source = boxes_only(tmp_path / "a", rows, 61)
    unsmoothed = ["--cfg-options", "model.tracker.estimate_boxes=False"]
    assert main(["track", source, *GIVEN, "--interpolate", *unsmoothed]) == 0
    results = read_results("outputs/a.txt")
    assert (results.frames + 1).tolist() == [*range(1, 20), 60, 61]
    assert results.boxes[9:14, 0].tolist() == [0, 0.5, 1, 1.5, 2]
    assert results.scores[9:14].tolist() == [1, 0, 0, 0, 1]


def test_the_result_file_follows_a_hidden_walker_as_the_api_does(tmp_path):
    seen = [step for step in range(60) if not 36 <= step < 45]
    rows = [f"{step + 1},-1,290,80,80,200,0.95" for step in range(60)]
    rows += [f"{step + 1},-1,{150 + 4 * step},100,40,110,0.92" for step in seen]
    source = boxes_only(tmp_path / "a", rows, 60)
    assert main(["track", source, *GIVEN]) == 0
    assert main(["track", source, *GIVEN, "--interpolate", "--out", "filled"]) == 0
    online, filled = read_results("outputs/a.txt"), read_results("filled/a.txt")
    for frame in track_video(source, detections="det/det.txt"):
        estimates, written = frame.tracks.estimates, online.at(frame.index)
        assert written.ids.tolist() == estimates.ids.tolist() == [1, 2]
        np.testing.assert_allclose(written.boxes, estimates.boxes, atol=0.011)
    assert online.frames[online.scores == 0].tolist() == list(range(36, 45))
    lefts = filled.boxes[filled.ids == 2, 0]
    np.testing.assert_allclose(lefts[35:46], np.linspace(lefts[35], lefts[45], 11), atol=0.011)


def test_saved_detections_read_back_with_their_classes_and_give_the_same_result(tmp_path):
    rows = walker(range(1, 6), -1, tail="0.95,0") + walker([2, 3], -1, left=90, tail="0.93,4")
    source = boxes_only(tmp_path / "a", [*rows, "4,-1,300,10,20,40,0.2,0"], 5)
    for _ in range(2):  # the second run replaces the first's files
        assert main(["track", source, *GIVEN, "--save-detections"]) == 0
    saved = (tmp_path / "outputs" / "detections" / "a.txt").read_text()
    assert "3,-1,90.00,10.00,20.00,40.00,0.9300,4\n" in saved
    assert saved.count("\n") == 8
    again = ["track", source, "--detections", "outputs/detections"]
    assert main([*again, "--out", "again"]) == 0
    assert (tmp_path / "again" / "a.txt").read_text() == (tmp_path / "outputs/a.txt").read_text()
    assert main([*again, "--save-detections"]) == 1  # that would replace its own input


def test_a_bad_source_loses_no_other_and_equal_names_stay_apart(tmp_path, capsys):
    first = boxes_only(tmp_path / "x" / "a", walker([1], -1), 1)
    second = boxes_only(tmp_path / "y" / "a", walker([1], -1, left=50), 1)
    scaled = boxes_only(tmp_path / "scaled", walker([1], -1, tail="93.6"), 1)
    (tmp_path / "broken.mp4").write_text("not a video")
    assert main(["track", "missing.mp4", first, "broken.mp4", scaled, second, *GIVEN]) == 1
    missing, broken, scores = errors(capsys)
    assert "missing.mp4: no such file" in missing
    assert "broken.mp4" in broken
    assert "line 1" in scores and "not between 0 and 1" in scores
    assert [read_results(f"outputs/{name}.txt").boxes[0, 0] for name in ("a", "a-2")] == [0, 50]


def test_no_output_replaces_an_input(tmp_path, capsys):
    shutil.copy(DEMO, "clip.mp4")
    boxes = write_rows(tmp_path / "boxes" / "clip.txt", walker([1], -1))
    assert main(["track", "clip.mp4", "--out", "."]) == 1
    assert main(["track", "clip.mp4", "--detections", str(boxes), "--out", "boxes"]) == 1
    assert all("would be overwritten" in line for line in errors(capsys))
    assert (tmp_path / "clip.mp4").read_bytes() == DEMO.read_bytes()
    assert boxes.read_text().startswith("1,-1")


@pytest.mark.parametrize("name", ["a.mp4", "a.txt"])
def test_an_output_replaces_our_own_but_not_the_users(tmp_path, capsys, name):
    arguments = ["track", str(write_scene(tmp_path / "a", length=2)), *GIVEN]
    assert [main(arguments), main(arguments)] == [0, 0]
    theirs = DEMO.read_bytes() if name == "a.mp4" else b"1,1,0,0,5,5,1,1,1\n"
    (tmp_path / "outputs" / name).write_bytes(theirs)
    assert main(arguments) == 1
    assert "is not ours" in errors(capsys)[0]
    assert (tmp_path / "outputs" / name).read_bytes() == theirs


def test_boxes_that_would_fall_on_the_wrong_frames_are_refused(tmp_path, capsys):
    renumbered = boxes_only(tmp_path / "a", walker(range(1, 5), -1), 10)
    gapped = write_scene(tmp_path / "b", length=4)
    (gapped / "seqinfo.ini").unlink()
    (gapped / "img1" / "000003.png").unlink()
    assert main(["track", renumbered, str(gapped), *GIVEN, "--half", "val"]) == 1
    gap, half = errors(capsys)
    assert "missing after 000002.png" in gap
    assert "ends at frame 4, and tracking starts at 7" in half


def test_ten_columns_may_hold_class_zero(tmp_path):
    rows = walker([1], -1, tail="1,0,-1,-1") + walker([1], -1, left=50, tail="1,2,-1,-1")
    assert main(["track", boxes_only(tmp_path / "a", rows, 1), *GIVEN, "--classes", "2"]) == 0
    assert read_results("outputs/a.txt").boxes[:, 0].tolist() == [50]


def test_scores_too_low_to_start_a_track_are_no_silent_success(tmp_path, capsys):
    source = boxes_only(tmp_path / "a", walker(range(1, 4), -1, tail="0.2"), 3)
    assert main(["track", source, *GIVEN]) == 0
    assert "the best of 3 detections scores 0.20" in capsys.readouterr().err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_results_and_a_video_up_to_that_frame(tmp_path, monkeypatch, stop):
    track = HiPWA.track

    def stopping(model, image, detections, timestamp):
        if timestamp > 0.45:
            signal.raise_signal(stop)
        return track(model, image, detections, timestamp)

    monkeypatch.setattr(HiPWA, "track", stopping)
    assert main(["track", str(write_scene(tmp_path / "a")), *GIVEN]) == 130
    results = read_results("outputs/a.txt")
    assert np.bincount(results.frames, results.scores > 0).tolist() == [3] * 5
    assert len(pictures("outputs/a.mp4")) == 5


def test_a_full_disk_leaves_no_file_that_looks_whole(tmp_path, monkeypatch, capsys):
    write = ResultWriter.write

    def filling(writer, index, tracks):
        if index == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(writer, index, tracks)

    monkeypatch.setattr(ResultWriter, "write", filling)
    assert main(["track", str(write_scene(tmp_path / "a")), *GIVEN]) == 1
    assert "No space left" in errors(capsys)[0]
    assert sorted(os.listdir("outputs")) == ["a.mp4.partial", "a.txt.partial"]


@pytest.mark.parametrize("flags", [[], ["--interpolate"]])
def test_a_truncated_video_keeps_what_was_tracked(tmp_path, capsys, flags):
    (tmp_path / "cut.mp4").write_bytes(DEMO.read_bytes()[:250_000])
    boxes = write_rows(tmp_path / "boxes.txt", walker(range(1, 101), -1))
    assert main(["track", "cut.mp4", "--detections", str(boxes), *flags]) == 1
    tracked = len(read_results("outputs/cut.txt"))
    assert 0 < tracked == len(pictures("outputs/cut.mp4")) < 100
    assert f"frame {tracked}" in errors(capsys)[0]


def test_show_regions_adds_to_the_picture_and_not_to_the_results(tmp_path):
    source = str(write_scene(tmp_path / "a", length=2))
    assert main(["track", source, *GIVEN, "--out", "plain"]) == 0
    assert main(["track", source, *GIVEN, "--out", "regions", "--show-regions"]) == 0
    plain, regions = (pictures(f"{out}/a.mp4")[0].min(axis=2) > 170 for out in ("plain", "regions"))
    assert regions.sum() > plain.sum() + 50  # the white lines between the parts
    assert (tmp_path / "plain/a.txt").read_text() == (tmp_path / "regions/a.txt").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--checkpoint", "none.pth"], "none.pth: no such weights file"),
        (["--checkpoint", "shipped://motion", "--cfg-options", "model.motion.width=8"], "not fit"),
        (["--cfg-options", "model.head.weights=None"], "no trained weights for the model's head"),
        (["--cfg-options", "model.tracker.widow=3"], "widow"),
        (["--cfg-options", "tracker.window=3"], "would do nothing"),
        (["--cfg-options", "model.tracker.birth_score=0,4"], "must be a number"),
        (["--device", "abacus"], "cannot use device abacus"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(tmp_path, capsys, arguments, message):
    assert main(["track", str(write_scene(tmp_path / "a", length=1)), *GIVEN, *arguments]) == 1
    (line,) = errors(capsys)
    assert message in line
    assert not list(tmp_path.glob("outputs/*"))
