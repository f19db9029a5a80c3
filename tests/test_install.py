import os
import shlex
import subprocess
import sys

import pytest
from environments import Environment
from plugin_cases import (
    TINY_ASSOCIATION,
    TINY_DETECTORS,
    as_flags,
    brief_training,
    demo_frames,
    example,
    longest_track,
    read_rows,
    under,
    write_squares,
    write_video,
)

from hipwa_mmtrack.weights.files import read_weights

ROUTES = {
    "wheel": "pip wheel --no-deps ./clone && pip install hipwa_mmtrack-*.whl",
    "git": 'pip install "git+file://$PWD/clone"',
}


@pytest.mark.hosts
@pytest.mark.parametrize("route", ROUTES)
def test_an_installed_package_needs_no_checkout(tmp_path, route):
    environment = Environment(tmp_path)
    environment.run(f"{ROUTES[route]} && rm -rf clone")
    environment.check_demo()

    write_video(tmp_path / "video.mp4", demo_frames(4))
    (tmp_path / "mine.py").write_text(example("install", "_base_"))
    environment.run("hipwa track video.mp4 --config mine.py")
    assert longest_track(read_rows(tmp_path / "outputs" / "video.txt")[:, 1]) == 4

    options = under("model.detector", TINY_DETECTORS["yolox"]) | TINY_ASSOCIATION
    flags = shlex.join(as_flags(options | brief_training(write_squares(tmp_path / "data").parent)))
    for name, command in {
        "ours": "hipwa train detectors/yolox",
        "mmdets": "python -m hipwa_mmtrack.run mmdet::tools/train.py inheriting.py",
    }.items():
        (tmp_path / "inheriting.py").write_text('_base_ = "hipwa_mmtrack::detectors/yolox.py"')
        environment.run(f"{command} --work-dir {name} {flags}")
        parts = {key.split(".")[0] for key in read_weights(tmp_path / name / "iter_2.pth")}
        assert parts == {"detector", "encoder", "head"}


@pytest.mark.parametrize(
    "program",
    [
        "from hipwa_mmtrack.cli.main import main; raise SystemExit(main(['demo']))",
        "from hipwa_mmtrack import track_video",
    ],
)
def test_a_missing_libgl_gives_the_command_that_fixes_it(tmp_path, program):
    message = "libGL.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "cv2.py").write_text(f"raise ImportError({message!r})")
    variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "OpenCV needs libGL.so.1" in done.stderr
    assert done.stderr.endswith(example("install", "apt-get"))
