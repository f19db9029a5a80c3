"""MMTracking 1.x. Each program runs in an environment that has it."""

import json

import pytest
from environments import Environment
from plugin_cases import TINY_DETECTORS, demo_frames, example, longest_track, under, write_video

pytestmark = pytest.mark.hosts

REGISTRY = """
import hipwa_mmtrack.plugin
from mmtrack.registry import MODELS
print(*MODELS.module_dict)
"""

BYTETRACK = """
import hipwa_mmtrack.plugin
import numpy as np, torch
from mmengine.structures import InstanceData
from mmtrack.apis import inference_mot, init_model
from mmtrack.utils import register_all_modules

register_all_modules()
cfg = hipwa_mmtrack.load_config("hosts/mmtrack_bytetrack", {options})
# Its `inference_mot` skips the first two steps.
cfg.test_dataloader.dataset.pipeline[2:2] = [dict(type="mmdet.Resize", scale=(64, 64))]
model = init_model(cfg, device="cpu")
print(type(model).__module__)
for frame_id, lefts in [(0, [10, 200]), (1, [199, 11]), (2, []), (3, [197]), (0, [197])]:
    boxes = torch.tensor([[left, 20.0, left + 40, 120] for left in lefts]).view(-1, 4)
    found = InstanceData(bboxes=boxes, scores=0.95 - boxes[:, 0] / 5000)
    found.labels = torch.zeros(len(lefts), dtype=torch.long)
    model.detector.bbox_head.predict = lambda *args, **kwargs: [found]
    sample = inference_mot(model, np.zeros((64, 64, 3), np.uint8), frame_id)
    print(sample.pred_track_instances.instances_id.tolist())
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("mmtrack"))
    environment.run(example("hosts", "mmtrack=="))
    environment.install_beside_openmmlab()
    return environment


def printed_identities(output):
    return [json.loads(line) for line in output.splitlines() if line.startswith("[")]


def test_our_modules_are_in_its_registry(environment):
    assert set(environment.run_python(REGISTRY).split()) > {
        "HiPWA",
        "HierarchicalPartWholeEncoder",
        "GlobalAssociationHead",
        "SlidingWindowTracker",
    }


def test_its_inference_api_tracks_a_real_clip(environment):
    write_video(environment.folder / "video.mp4", demo_frames(6))
    frames = printed_identities(environment.run_python(example("hosts", "mmtrack.apis")))
    assert len(frames) == 6
    assert longest_track([identity for frame in frames for identity in frame]) == 6


def test_our_tracker_in_its_bytetrack(environment):
    options = TINY_DETECTORS["yolox"] | {"backbone.deepen_factor": 0.33, "init_cfg": None}
    output = environment.run_python(BYTETRACK.format(options=under("model.detector", options)))
    assert "mmtrack.models.mot.byte_track" in output
    assert printed_identities(output) == [[1, 2], [2, 1], [], [2], [1]]
