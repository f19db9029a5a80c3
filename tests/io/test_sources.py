from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.sources import Frame, open_sources, unique_names


def write_images(folder, count):
    """Write 1.png, 2.png and so on, each as bright as its index."""
    folder.mkdir(parents=True)
    for index in range(count):
        cv2.imwrite(str(folder / f"{index + 1}.png"), np.full((4, 6, 3), index, np.uint8))
    return folder


def write_info(folder, length):
    folder.mkdir(exist_ok=True)
    (folder / "seqinfo.ini").write_text(f"[Sequence]\nframeRate=5\nseqLength={length}\n")


def summary(frames):
    return [(frame.index, frame.timestamp, frame.image[0, 0, 0]) for frame in frames]


def test_an_image_folder_plays_at_30_frames_a_second(tmp_path, monkeypatch):
    monkeypatch.chdir(write_images(tmp_path / "take.2", 11))
    (source,) = open_sources(".")
    assert (source.name, source.length, source.frame_rate) == ("take.2", 11, 30)
    assert summary(source.frames()) == [(index, index / 30, index) for index in range(11)]


def test_one_image_is_one_frame(tmp_path):
    (source,) = open_sources(write_images(tmp_path / "stills", 3) / "3.png")
    assert (source.name, summary(source.frames())) == ("3", [(0, 0, 2)])


def test_a_half_keeps_the_sequences_indices_and_reads_no_other_image(tmp_path):
    (write_images(tmp_path / "img1", 6) / "1.png").write_text("junk")
    write_info(tmp_path, 6)
    (source,) = open_sources(tmp_path)
    assert summary(source.frames("val")) == [(4, 0.8, 4), (5, 1.0, 5)]
    assert list(source.frames("train", decode=False)) == [Frame(i, i / 5, None) for i in range(4)]


def test_a_folder_of_sequences_with_and_without_images(tmp_path):
    write_images(tmp_path / "a" / "img1", 2)
    write_info(tmp_path / "b", 3)
    (tmp_path / "preview.jpg").touch()
    pictured, boxes_only = open_sources(tmp_path)
    assert (pictured.name, pictured.has_images, pictured.frame_rate) == ("a", True, 30)
    assert summary(pictured.frames()) == [(0, 0, 0), (1, 1 / 30, 1)]
    assert (boxes_only.path, boxes_only.has_images) == (tmp_path / "b", False)
    assert list(boxes_only.frames()) == [Frame(index, index / 5, None) for index in range(3)]


def test_images_beside_a_det_folder_are_the_frames(tmp_path):
    folder = write_images(tmp_path / "frames", 2)
    (folder / "det").mkdir()
    (folder / "det" / "det.txt").write_text("1,-1,0,0,2,2,0.9\n")
    assert summary(open_sources(folder)[0].frames()) == [(0, 0, 0), (1, 1 / 30, 1)]


def test_a_sequence_of_detections_alone_ends_at_their_last_frame(tmp_path):
    (tmp_path / "det").mkdir()
    (tmp_path / "det" / "det.txt").write_text("1,-1,0,0,2,2,0.9\n3,-1,0,0,2,2,0.9\n")
    (source,) = open_sources(tmp_path)
    assert source.length_is_guessed
    assert list(source.frames()) == [Frame(index, index / 30, None) for index in range(3)]


def test_a_sequence_that_lacks_images_is_an_error(tmp_path):
    write_images(tmp_path / "img1", 2)
    write_info(tmp_path, 3)
    with pytest.raises(InputError, match=r"2 images, but .* is 3"):
        list(open_sources(tmp_path)[0].frames())


def test_a_sequence_with_no_frames_is_an_error(tmp_path):
    (tmp_path / "img1").mkdir()
    with pytest.raises(InputError, match=tmp_path.name):
        list(open_sources(tmp_path)[0].frames())


def test_refuses_a_missing_path_and_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mp4: no such file"):
        open_sources(tmp_path / "gone.mp4")
    with pytest.raises(InputError, match="no images or sequences"):
        open_sources(tmp_path)


@pytest.fixture
def camera(monkeypatch, tmp_path):
    capture = Mock()
    capture.get.return_value = 0
    capture.read.side_effect = [(True, np.full((4, 6, 3), 7, np.uint8))] * 2 + [(False, None)]
    monkeypatch.setattr(cv2, "VideoCapture", {1: capture}.get)
    monkeypatch.chdir(tmp_path)
    return capture


def test_a_camera_runs_until_it_is_unplugged(camera):
    (source,) = open_sources("1")
    assert (source.name, source.live, source.frame_rate) == ("camera1", True, 30)
    frames = source.frames()
    first, second = summary([next(frames), next(frames)])
    assert first == (0, 0, 7) and second[0] == 1 and second[1] > 0
    with pytest.raises(InputError, match="camera 1: stopped after frame 2"):
        next(frames)
    camera.release.assert_called_once()


def test_a_camera_is_released_when_tracking_stops(camera):
    frames = open_sources("1")[0].frames()
    next(frames)
    frames.close()
    camera.release.assert_called_once()


def test_refuses_an_absent_camera_and_half_of_a_camera(camera):
    camera.isOpened.return_value = False
    (source,) = open_sources("1")
    with pytest.raises(InputError, match="camera 1: not found"):
        next(source.frames())
    with pytest.raises(InputError, match="no halves"):
        next(source.frames("val"))


def test_a_folder_named_by_a_number_is_not_a_camera(camera):
    write_images(Path("1"), 2)
    assert open_sources("1")[0].length == 2


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("rtsp://me:secret@127.0.0.1:8554/live", "127.0.0.1-8554"),
        ("rtsp://me:sec@ret@127.0.0.1/live", "127.0.0.1"),
        ("rtsp://127.0.0.1/user=me&password=secret.sdp", "127.0.0.1"),
        ("rtsp://me:sec/ret@127.0.0.1/live", "stream"),
        ("http://127.0.0.1/live?password=sec@ret", "stream"),
        (Path("rtsp://me:secret@127.0.0.1/live"), "127.0.0.1"),
    ],
)
def test_a_stream_is_named_without_its_password_and_without_connecting(url, name):
    assert open_sources(url)[0].name == name


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a", "b"], ["a", "b"]),
        (["clip", "Clip", "clip"], ["clip", "Clip-2", "clip-3"]),
        (["a", "a", "a-2"], ["a", "a-3", "a-2"]),
        (["\u00e9", "e\u0301"], ["\u00e9", "e\u0301-2"]),
    ],
)
def test_unique_names(names, expected):
    assert unique_names([SimpleNamespace(name=name) for name in names]) == expected
