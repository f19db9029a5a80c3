"""MMDetection 3.3's scripts, its inference API and its stock trackers."""

import sys

import numpy as np
import pytest
import torch
from mmengine.registry import init_default_scope
from mmengine.structures import InstanceData
from plugin_cases import (
    ROOT,
    SMALL_DEFAULT,
    TINY_DETECTORS,
    as_flags,
    brief_training,
    example_commands,
    longest_track,
    read_rows,
    street_frames,
    under,
    write_frames,
    write_squares,
)
from scoring_cases import walker

from hipwa_mmtrack import InputError, load_config, run
from hipwa_mmtrack.api.building import build_model
from hipwa_mmtrack.models import inference
from hipwa_mmtrack.models.parts import part_state
from hipwa_mmtrack.weights.files import read_weights

from mmdet import apis  # isort: skip  # after us, since it needs the stand-in for mmcv's ops

pytestmark = pytest.mark.filterwarnings("ignore:dataset_meta or class names")


@pytest.fixture
def scripts(monkeypatch):
    """The arguments of the documented commands. What a script changes is put back afterwards."""
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys, "argv", sys.argv[:])
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setenv("LOCAL_RANK", "0")
    return [command[3:] for command in example_commands("hosts", "hipwa_mmtrack.run")]


def test_its_training_script(tmp_path, scripts):
    squares = write_squares(tmp_path / "sequences")
    small = {"depth": 50, "base_channels": 4, "stem_channels": 4, "init_cfg": None}
    options = brief_training(squares.parent) | {
        **under("model.detector.backbone", small),
        "model.detector.neck.in_channels": [16, 32, 64, 128],
        "model.detector.neck.num_layers": 1,
        "model.detector.bbox_head.stacked_convs": 1,
        "model.encoder.embed_dims": 16,
        "model.head.embed_dims": 16,
        "default_hooks.checkpoint.interval": 1,
    }
    run.main([*scripts[0], "--work-dir", str(tmp_path), *as_flags(options)])
    first, second = (read_weights(tmp_path / f"iter_{step}.pth") for step in (1, 2))
    changed = {key.split(".")[0] for key in first if not first[key].equal(second[key])}
    assert changed == {"detector", "encoder", "head"}


def test_its_tracking_test_script(tmp_path, scripts):
    street = write_frames(tmp_path / "street-FRCNN", street_frames(4), walker([1], 1))
    data = under("test_dataloader.dataset", dict(data_root=street, half=None))
    run.main([*scripts[1], "--work-dir", str(tmp_path), *as_flags(SMALL_DEFAULT | data)])
    assert longest_track(read_rows(tmp_path / "results" / "street-FRCNN.txt")[:, 1]) == 4


def test_a_missing_script_is_named(capsys):
    with pytest.raises(SystemExit):
        run.main(["mmdet::tools/absent.py"])
    assert "mmdet::tools/absent.py: no such script" in capsys.readouterr().err


def test_its_inference_api_gives_our_identities(monkeypatch):
    monkeypatch.setattr(inference, "fastest_dtype", lambda device: torch.float32)
    ours = build_model(cfg_options=SMALL_DEFAULT, device="cpu")
    frames = street_frames(3)
    expected = [ours.track(frame, None, None).tracks.estimates for frame in frames]
    assert longest_track(np.concatenate([tracks.ids for tracks in expected])) == 3

    config = str(ROOT / "configs" / "hipwa_default.py")
    hosted = apis.init_track_model(config, device="cpu", cfg_options=SMALL_DEFAULT)
    for frame_id in (0, 1, 2, 0):  # frame 0 starts again
        tracks = apis.inference_mot(hosted, frames[frame_id], frame_id, 3)[0].pred_track_instances
        assert tracks.instances_id.tolist() == expected[frame_id].ids.tolist()
        np.testing.assert_allclose(tracks.bboxes, expected[frame_id].boxes, atol=0.05)


def test_a_detector_is_refused_until_the_host_loads_it(tmp_path):
    cfg = load_config(None, SMALL_DEFAULT | {"model.detector.weights": None})
    (frame,) = street_frames(1)
    with pytest.raises(InputError, match="no trained weights for the model's detector"):
        apis.inference_mot(apis.init_track_model(cfg, device="cpu"), frame, 0, 1)
    torch.save(part_state(read_weights("shipped://detector"), "detector"), tmp_path / "bare.pth")
    model = apis.init_track_model(cfg, detector=str(tmp_path / "bare.pth"), device="cpu")
    assert apis.inference_mot(model, frame, 0, 1)[0].pred_track_instances.instances_id.min() == 1


@pytest.mark.parametrize("name", ["bytetrack", "ocsort"])
@pytest.mark.parametrize(("estimated", "pixels"), [(False, 0), (True, 0.5)])
def test_our_tracker_in_a_stock_config(name, estimated, pixels):
    init_default_scope("mmdet")
    options = TINY_DETECTORS["yolox"] | {"backbone.deepen_factor": 0.33}
    cfg = load_config(f"hosts/mmdet_{name}", under("model.detector", options))
    cfg.test_dataloader.dataset.pipeline[0].transforms[1].scale = (64, 64)
    cfg.model.tracker.estimate_boxes = estimated
    model = apis.init_track_model(cfg, device="cpu")
    assert type(model).__name__.lower() == name
    shipped = part_state(read_weights("shipped://motion"), "motion")
    torch.testing.assert_close(model.tracker.motion.state_dict(), shipped, check_dtype=False)

    def identities(frame_id, *lefts):
        boxes = torch.tensor([[left, 20.0, left + 40, 120] for left in lefts]).view(-1, 4)
        found = InstanceData(bboxes=boxes, scores=0.95 - boxes[:, 0] / 5000)
        found.labels = torch.zeros(len(lefts), dtype=torch.long)
        model.detector.bbox_head.predict = lambda *args, **kwargs: [found]
        sample = apis.inference_mot(model, np.zeros((64, 64, 3), np.uint8), frame_id, 9)[0]
        np.testing.assert_allclose(sample.pred_track_instances.bboxes, boxes, rtol=0, atol=pixels)
        return sample.pred_track_instances.instances_id.tolist()

    assert identities(0, 10, 200) == [1, 2]
    assert identities(1, 199, 11) == [2, 1]
    assert identities(2) == []
    assert identities(3, 197) == [2]
    assert identities(0, 197) == [1]
