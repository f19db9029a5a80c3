"""The tools as users start them, on two CPU ranks."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from toy_scenes import tiny_config, write_scene

from hipwa_mmtrack.engine import testing

TOOLS = Path(__file__).parents[2] / "tools"


def start(tool, *arguments, **variables):
    environment = {**os.environ, "PYTHON": sys.executable, "CUDA_VISIBLE_DEVICES": "", **variables}
    command = [TOOLS / tool, *map(str, arguments)]
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return subprocess.Popen(command, env={**environment, "OMP_NUM_THREADS": "1"}, **pipes)


def finish(process):
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    return output


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def test_two_ranks_train_resume_and_score_as_one_does(tmp_path):
    # Half of the clips show nobody, and must not leave the other rank waiting.
    write_scene(tmp_path / "data" / "a", empty_frames=range(1, 10))
    write_scene(tmp_path / "data" / "b", seed=1)
    cfg = tiny_config(tmp_path / "data", tmp_path / "work", **{"train_cfg.max_iters": 8})
    cfg.val_dataloader.dataset.include = "b"  # more ranks than videos
    cfg.test_dataloader.dataset.detections = "det/det.txt"
    config = tmp_path / "tiny.py"
    cfg.dump(config)
    finish(start("dist_train.sh", config, 2, PORT=free_port()))

    # Resume as two machines of one rank each.
    port, more = free_port(), ["--resume", "--amp", "--cfg-options", "train_cfg.max_iters=12"]
    nodes = [
        start("dist_train.sh", config, 1, *more, NNODES="2", NODE_RANK=n, PORT=port) for n in "01"
    ]
    outputs = [finish(node) for node in nodes]
    assert "resumed epoch: 0, iter: 8" in outputs[0]
    checkpoint = tmp_path / "work" / "iter_12.pth"
    assert {int(s["step"]) for s in torch.load(checkpoint)["optimizer"]["state"].values()} == {12}

    two = tmp_path / "two"
    flags = ["--checkpoint", checkpoint, "--work-dir", two, "--eval", "track"]
    assert "COMBINED" in finish(start("dist_test.sh", config, 2, *flags, PORT=free_port()))
    (scores,) = two.glob("*/*.json")
    one = testing.test(cfg, str(checkpoint))
    assert one["track/HOTA"] > 20
    assert json.loads(scores.read_text()) == pytest.approx(one)
    for name in ("a.txt", "b.txt"):
        assert (two / "results" / name).read_text() == (
            tmp_path / "work/results" / name
        ).read_text()
