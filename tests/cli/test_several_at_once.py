"""`hipwa track` on several sources at the same time."""

import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from scoring_cases import walker, write_rows, write_sequence

from hipwa_mmtrack.cli.slots import count_processes
from hipwa_mmtrack.cli.workers import share_jobs
from hipwa_mmtrack.io.box_files import read_results

COMMAND = [sys.executable, "-c", "from hipwa_mmtrack.cli.main import main; exit(main())", "track"]


def source(length, has_images=True):
    return SimpleNamespace(length=length, has_images=has_images, live=length is None)


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ([source(5000)], 1),
        ([source(50)] * 3, 1),  # over before a second process could start
        ([source(5000), source(500)], 1),  # the long one would be left with half of the cores
        ([source(5000), source(4500)], 2),
        ([source(5000)] * 9, 4),
        ([source(1000, has_images=False)] * 9, 1),
        ([source(None)] * 6, 6),
        ([source(None), source(50)], 2),
    ],
)
def test_how_many_processes(sources, expected):
    assert count_processes(sources, most=4, detects=True) == expected


def test_one_process_takes_the_jobs_in_order():
    done = []
    assert share_jobs("abc", lambda jobs: done.extend(jobs) or 0, []) == 0
    assert done == ["a", "b", "c"]


def signal_two_processes(tmp_path, sent):
    """Signal the first of two processes at work, and give its status once both have ended."""
    # Far too long to end by themselves, so both processes must be at work when the signal comes.
    for name, left in (("a", 0), ("b", 500)):
        folder = write_sequence(tmp_path / "in" / name, [], 5_000_000)
        write_rows(folder / "det" / "det.txt", walker(range(1, 11), -1, left=left))
    command = [*COMMAND, "in", "--detections", "det/det.txt", "--jobs", "2"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        try:
            while sum(p.read_text().count("\n") for p in tmp_path.glob("outputs/*")) < 20:
                assert process.poll() is None
                time.sleep(0.1)
        finally:
            process.send_signal(sent)
        process.communicate(timeout=60)  # the helper holds the pipe open too
    return process.returncode


def test_an_interruption_leaves_every_processs_results_whole(tmp_path):
    assert signal_two_processes(tmp_path, signal.SIGTERM) == 130
    assert sorted(path.name for path in (tmp_path / "outputs").iterdir()) == ["a.txt", "b.txt"]
    for name, left in (("a", 0), ("b", 500)):
        results = read_results(tmp_path / "outputs" / f"{name}.txt")
        assert (results.ids.tolist(), set(results.boxes[:, 0])) == ([1] * 10, {left})


def test_a_helper_finishes_its_results_when_the_first_process_is_killed(tmp_path):
    assert signal_two_processes(tmp_path, signal.SIGKILL) == -signal.SIGKILL
    (whole,) = tmp_path.glob("outputs/[ab].txt")
    assert read_results(whole).ids.tolist() == [1] * 10
