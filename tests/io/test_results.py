import errno
from pathlib import Path

import numpy as np
import pytest

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.box_files import read_results
from hipwa_mmtrack.io.kitti import KittiResultWriter, read_kitti
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.tracks import Tracks

TRACKS = Tracks(*map(np.array, ([4], [[1.5, 2, 11.5, 22]], [0.75], [3], [0])))
ROW = "1,4,1.50,2.00,10.00,20.00,0.7500,-1,-1,3\n"


@pytest.fixture
def path(tmp_path):
    """A result file left by an earlier run."""
    path = tmp_path / "clip.txt"
    path.write_text("older")
    return path


def test_frames_count_from_one_and_the_label_goes_last(path):
    with ResultWriter(path) as writer:
        writer.write(0, TRACKS)
    assert path.read_text() == ROW
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("error", [KeyboardInterrupt, InputError])
def test_stopping_early_keeps_the_frames_so_far(path, error):
    with pytest.raises(error), ResultWriter(path) as writer:
        writer.write(0, TRACKS)
        raise error
    assert path.read_text() == ROW


@pytest.mark.parametrize("error", [KeyboardInterrupt, InputError, RuntimeError])
def test_failing_before_the_first_frame_keeps_the_older_result(path, error):
    with pytest.raises(error), ResultWriter(path):
        raise error
    assert path.read_text() == "older"
    assert list(path.parent.iterdir()) == [path]


def test_an_unexpected_failure_leaves_rows_that_are_named_partial(path):
    with pytest.raises(RuntimeError), ResultWriter(path) as writer:
        writer.write(0, TRACKS)
        raise RuntimeError
    assert path.read_text() == "older"
    assert path.with_name("clip.txt.partial").read_text() == ROW


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_that_names_the_file(path):
    path.with_name("clip.txt.partial").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"clip\.txt") as raised, ResultWriter(path) as writer:
        writer.write(0, TRACKS)
    assert raised.value.errno == errno.ENOSPC
    assert path.read_text() == "older"


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kitti", [False, True])
def test_what_is_written_reads_back(path, seed, kitti):
    random = np.random.default_rng(seed)
    written = {}
    with KittiResultWriter(path, ["car", "pedestrian"]) if kitti else ResultWriter(path) as writer:
        for frame_index in np.cumsum(random.integers(1, 1000, size=20)) - 1:
            count = random.integers(0, 8)
            corners = random.uniform(-500, 8000, (count, 2))
            boxes = np.hstack([corners, corners + random.uniform(0, 500, (count, 2))])
            written[frame_index] = Tracks(
                ids=1 + random.choice(10**9, count, replace=False),
                boxes=boxes.astype(np.float32),
                scores=random.random(count, dtype=np.float32),
                labels=random.integers(0, 2, count),
                indices=np.arange(count),
            )
            writer.write(frame_index, written[frame_index])

    table = read_kitti(path) if kitti else read_results(path)
    assert len(table) == sum(map(len, written.values()))
    for frame_index, tracks in written.items():
        read = table.at(frame_index)
        assert read.ids.tolist() == tracks.ids.tolist()
        assert read.classes.tolist() == [(1, 4)[label] if kitti else -1 for label in tracks.labels]
        np.testing.assert_allclose(read.boxes, tracks.boxes, rtol=0, atol=0.011)
        np.testing.assert_allclose(read.scores, tracks.scores, rtol=0, atol=1e-4)
