import numpy as np
from plugin_cases import (
    DEMO_RATE,
    SMALL_DEFAULT,
    as_flags,
    longest_track,
    read_rows,
    street_frames,
    write_frames,
)
from scoring_cases import walker, write_rows

from hipwa_mmtrack import Tracker, track_video
from hipwa_mmtrack.cli.main import main


def test_the_command_the_tool_and_the_api_agree(tmp_path):
    street = write_frames(tmp_path / "street-FRCNN", street_frames(8), walker([1], 1))
    out, flags = str(tmp_path / "out"), as_flags(SMALL_DEFAULT)
    assert main(["track", str(street), "--out", out, "--no-video", *flags]) == 0
    data = [f"test_dataloader.dataset.{each}" for each in (f"data_root={street}", "half=None")]
    assert main(["test", "hipwa_default", "--work-dir", out, *flags, *data]) == 0

    tracked = read_rows(tmp_path / "out" / "street-FRCNN.txt")
    assert longest_track(tracked[:, 1]) > 4
    np.testing.assert_array_equal(read_rows(tmp_path / "out/results/street-FRCNN.txt"), tracked)

    tracker = Tracker(DEMO_RATE, cfg_options=SMALL_DEFAULT)
    for frame in track_video(street, cfg_options=SMALL_DEFAULT):
        rows = tracked[tracked[:, 0] == frame.index + 1]
        for tracks in (frame.tracks, tracker.update(frame.detections, frame.image)):
            np.testing.assert_array_equal(tracks.estimates.ids, rows[:, 1])
            np.testing.assert_allclose(tracks.estimates.boxes[:, :2], rows[:, 2:4], atol=0.006)


def test_classes_of_a_detection_file_are_chosen_by_number(tmp_path, capsys):
    rows = walker([1, 2], -1, 0, "0.9,1") + walker([1, 2], -1, 100, "0.9,3")
    write_rows(tmp_path / "boxes" / "det" / "det.txt", rows)
    command = ["track", str(tmp_path / "boxes"), "--detections", "det/det.txt"]
    command += ["--out", str(tmp_path), "--classes"]
    assert main([*command, "3"]) == 0
    assert read_rows(tmp_path / "boxes.txt")[:, [1, 2, 9]].tolist() == [[1, 100, 3]] * 2
    assert main([*command, "person"]) == 1
    assert "only numbers" in capsys.readouterr().err
