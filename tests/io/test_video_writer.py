import resource
from contextlib import contextmanager

import av
import numpy as np
import pytest

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.sources import open_sources
from hipwa_mmtrack.io.video_writer import VideoWriter

ORANGE = (20, 140, 240)


def plain(height=48, width=64):
    return np.full((height, width, 3), ORANGE, np.uint8)


def write(path, images, timestamps=None, error=None):
    with VideoWriter(path, 10) as writer:
        for index, image in enumerate(images):
            writer.write(image, timestamps[index] if timestamps else index / 10)
        if error:
            raise error
    return path


def read(path):
    return list(open_sources(path)[0].frames())


@contextmanager
def room_for(size):
    """Make writes past `size` bytes fail, as they do on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_writes_what_browsers_play(tmp_path):
    path = write(tmp_path / "new" / "out.mp4", [plain()] * 5)
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        decoder = stream.codec_context
        assert (decoder.name, decoder.pix_fmt, decoder.colorspace) == ("h264", "yuv420p", 6)
        assert (stream.frames, float(stream.average_rate), container.duration) == (5, 10, 500_000)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("size", "expected"), [((37, 51), (38, 52)), ((1, 1), (2, 2)), ((720, 1280), (720, 1280))]
)
def test_any_size_keeps_its_colour(tmp_path, size, expected):
    (frame,) = read(write(tmp_path / "out.mp4", [plain(*size)]))
    np.testing.assert_allclose(frame.image, plain(*expected), atol=5)


def test_a_frame_of_another_shape_is_letterboxed(tmp_path):
    image = read(write(tmp_path / "out.mp4", [plain(64, 64), plain(200, 100)]))[1].image
    np.testing.assert_allclose(image[:, 20:44], plain(64, 24), atol=10)
    assert image[:, :12].max() < 10 and image[:, 52:].max() < 10


def test_keeps_uneven_and_repeated_timestamps(tmp_path):
    frames = read(write(tmp_path / "out.mp4", [plain()] * 5, [7, 7.02, 7.02, 9, 9.5]))
    assert [frame.timestamp for frame in frames] == pytest.approx([0, 0.02, 0.02, 2, 2.5], abs=1e-4)


@pytest.mark.parametrize("error", [KeyboardInterrupt, InputError])
def test_a_stopped_run_plays_up_to_its_last_frame(tmp_path, error):
    with pytest.raises(error):
        write(tmp_path / "out.mp4", [plain()] * 7, error=error)
    assert len(read(tmp_path / "out.mp4")) == 7


def test_a_crash_leaves_a_playable_file_that_is_named_partial(tmp_path):
    with pytest.raises(RuntimeError):
        write(tmp_path / "out.mp4", [plain()] * 3, error=RuntimeError)
    assert not (tmp_path / "out.mp4").exists()
    assert len(read(tmp_path / "out.mp4.partial")) == 3


def test_a_failure_before_the_first_frame_keeps_the_older_file(tmp_path):
    path = tmp_path / "out.mp4"
    path.write_text("older")
    with pytest.raises(InputError):
        write(path, [], error=InputError)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "older"


@pytest.mark.parametrize("share", [0.1, 0.9, 0.9999], ids=["frames", "last buffer", "index"])
def test_a_full_disk_is_an_error_and_keeps_the_older_file(tmp_path, share):
    noise = np.random.default_rng(0).integers(0, 256, (20, 240, 320, 3), np.uint8)
    path = write(tmp_path / "out.mp4", noise)
    older = path.read_bytes()
    with pytest.raises(OSError, match=r"too large.*out\.mp4"), room_for(int(share * len(older))):
        write(path, noise)
    assert path.read_bytes() == older
