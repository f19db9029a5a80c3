import json

import cv2
import numpy as np
import pytest
from toy_scenes import COLOURS, write_scene

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack import InputError
from hipwa_mmtrack.datasets.clip_dataset import ClipDataset
from hipwa_mmtrack.datasets.stills import CocoStills, CrowdHumanStills
from hipwa_mmtrack.datasets.videos import LabelledVideos


@pytest.fixture
def still(tmp_path):
    """A grey picture of one red box, (40, 20) to (70, 80), under the names of both formats."""
    image = np.full((100, 150, 3), 114, np.uint8)
    image[20:80, 40:70] = COLOURS[0]
    (tmp_path / "Images").mkdir()
    cv2.imwrite(str(tmp_path / "Images" / "a.jpg"), image)
    coco = dict(
        images=[dict(id=7, file_name="a.jpg", kind="x"), dict(id=8, file_name="a.jpg", kind="y")],
        categories=[dict(id=3, name="car"), dict(id=1, name="person")],
        annotations=[
            dict(image_id=7, category_id=1, bbox=[40, 20, 30, 60]),
            dict(image_id=7, category_id=3, bbox=[0, 0, 5, 5]),
            dict(image_id=7, category_id=1, bbox=[0, 0, 9, 9], iscrowd=1),
        ],
    )
    (tmp_path / "annotations.json").write_text(json.dumps(coco))
    return dict(data_root=str(tmp_path), image_dir="Images")


def test_coco_keeps_the_named_classes_in_their_order_and_images_of_nobody(still):
    first, second = CocoStills(**still, classes=["person", "car"]).stills
    assert first.boxes.tolist() == [[40, 20, 70, 80], [0, 0, 5, 5]]
    assert first.labels.tolist() == [0, 1]
    assert len(second.boxes) == 0
    with pytest.raises(InputError, match=r"no category \['dog'\]"):
        CocoStills(**still, classes=["dog"])


def test_crowdhuman_keeps_full_bodies_and_drops_masks_and_ignored_people(still, tmp_path):
    boxes = [
        dict(tag="person", fbox=[40, 20, 30, 60], vbox=[40, 20, 30, 10], extra=dict(box_id=0)),
        dict(tag="mask", fbox=[0, 0, 9, 9], extra=dict(ignore=1)),
        dict(tag="person", fbox=[0, 0, 9, 9], extra=dict(ignore=1)),
    ]
    labels = tmp_path / "annotation_train.odgt"
    labels.write_text("\ufeff" + json.dumps(dict(ID="a", gtboxes=boxes)) + "\r\n\r\n")
    clip = CrowdHumanStills(str(tmp_path)).draw(np.random.default_rng(0), 2)
    assert clip.boxes.tolist() == [[40, 20, 70, 80]] * 2
    assert (clip.ids.tolist(), clip.frames.tolist()) == ([0, 0], [0, 1])
    labels.write_text("\n{broken")
    with pytest.raises(InputError, match="line 2"):
        CrowdHumanStills(str(tmp_path))


def test_missing_crowdhuman_says_how_to_get_it_or_do_without(tmp_path):
    with pytest.raises(InputError, match=r"crowdhuman\.org.*sources\.crowdhuman=None"):
        CrowdHumanStills(str(tmp_path))


def test_the_first_half_never_shows_a_validation_frame(tmp_path):
    write_scene(tmp_path / "a", length=10, empty_frames=range(7, 11))  # validation starts at 7
    videos, rng = LabelledVideos(str(tmp_path), half="train"), np.random.default_rng(0)
    assert len(videos) == 6
    assert all(len(videos.draw(rng, length).boxes) == 3 * length for length in (2, 4, 8) * 10)


@pytest.mark.parametrize("scale", [(0.3, 0.4), (0.8, 1.5)])
def test_a_still_moves_and_its_box_stays_on_its_pixels(still, scale):
    source = dict(still, type="CocoStills", where=dict(kind="x"))
    dataset = ClipDataset(dict(a=source), 4, (256, 192), dict(scale=scale, stretch=1.2, pan=0.1))
    for seed in range(8):
        clip = dataset.draw(np.random.default_rng(seed))
        assert np.abs(clip.boxes[0] - clip.boxes[-1]).max() > 0.5
        for box, frame in zip(clip.boxes, clip.frames, strict=True):
            rows, columns = np.nonzero(clip.images[frame][..., 2] > 172)
            painted = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
            assert box.clip(0, [256, 192] * 2) == pytest.approx(painted, abs=1)


def test_an_identity_keeps_one_colour_through_mosaic_flip_and_jitter(tmp_path):
    write_scene(tmp_path / "a")
    dataset = ClipDataset(
        dict(a=dict(type="LabelledVideos", data_root=str(tmp_path))),
        clip_length=4,
        size=(320, 192),
        view=dict(scale=(0.7, 1), min_in_view=0.9),
        mosaic=(0, 1),
        pipeline=[dict(type="ClipColourJitter", hue=180), dict(type="ClipBlur")],
    )
    item = dataset[3]
    labels, colours = item["data_samples"], {}
    for box, identity, frame in zip(labels.bboxes, labels.ids, labels.frames, strict=True):
        x, y = ((box[:2] + box[2:]) / 2).int()
        colours.setdefault(int(identity), set()).add(tuple(item["inputs"][frame, :, y, x].tolist()))
    assert len(colours) > 6
    assert all(len(seen) == 1 for seen in colours.values())
    assert (dataset[3]["inputs"] == item["inputs"]).all()
    assert (dataset[4]["inputs"] != item["inputs"]).any()


@pytest.mark.parametrize("tail", [",1,3,1", ",0,1,1"])
def test_labels_of_another_class_or_all_ignored_are_not_trained_on_in_silence(tmp_path, tail):
    labels = write_scene(tmp_path / "a", length=2) / "gt" / "gt.txt"
    labels.write_text(labels.read_text().replace(",1,1,1\n", f"{tail}\n"))
    with pytest.raises(InputError, match=r"no boxes of the classes \[1\]"):
        LabelledVideos(str(tmp_path))
