"""Still images as clips: COCO JSON, and CrowdHuman's .odgt."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mmdet.registry import DATASETS

from hipwa_mmtrack.datasets.clip import Clip
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.images import read_image


class Still(NamedTuple):
    path: Path
    boxes: np.ndarray  # (N, 4) xyxy
    labels: np.ndarray  # (N,)

    @classmethod
    def from_xywh(cls, path: Path, xywh: list[list[float]], labels: list[int]) -> Still:
        boxes = np.array(xywh, np.float32).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        return cls(path, boxes, np.array(labels, np.int64))


class Stills:
    """Draws a still, repeated as a clip in which each box is an identity."""

    stills: list[Still]

    def __len__(self) -> int:
        return len(self.stills)

    def draw(self, rng: np.random.Generator, length: int) -> Clip:
        path, boxes, labels = self.stills[rng.integers(len(self.stills))]
        return Clip(
            images=[read_image(path)] * length,
            boxes=np.tile(boxes, (length, 1)),
            labels=np.tile(labels, length),
            ids=np.tile(np.arange(len(boxes)), length),
            frames=np.repeat(np.arange(length), len(boxes)),
            is_still=True,
        )


@DATASETS.register_module()
class CocoStills(Stills):
    """Images with a COCO JSON file. Crowd regions are left out; images of nobody stay.

    Args:
        data_root: The folder that `ann_file` and `image_dir` are relative to.
        classes: The category names to keep, in the order of the model's labels.
        where: Keeps only the images whose records have these values.
    """

    def __init__(
        self,
        data_root: str,
        ann_file: str = "annotations.json",
        image_dir: str = "images",
        classes: Sequence[str] = ("person",),
        where: Mapping[str, Any] | None = None,
    ) -> None:
        path = Path(data_root, ann_file)
        try:
            coco = json.loads(path.read_bytes())
            category_ids = {category["name"]: category["id"] for category in coco["categories"]}
            if missing := [name for name in classes if name not in category_ids]:
                raise InputError(f"{path} has no category {missing}, only {list(category_ids)}")
            label_of = {category_ids[name]: label for label, name in enumerate(classes)}
            boxes, labels = defaultdict(list), defaultdict(list)
            for item in coco["annotations"]:
                if item["category_id"] in label_of and not item.get("iscrowd"):
                    boxes[item["image_id"]].append(item["bbox"])
                    labels[item["image_id"]].append(label_of[item["category_id"]])
            self.stills = [
                Still.from_xywh(
                    Path(data_root, image_dir, image["file_name"]),
                    boxes[image["id"]],
                    labels[image["id"]],
                )
                for image in coco["images"]
                if all(image.get(key) == value for key, value in (where or {}).items())
            ]
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not COCO JSON: {error!r}") from error


@DATASETS.register_module()
class CrowdHumanStills(Stills):
    """CrowdHuman's full-body boxes, without its masks and ignored people.

    Args:
        data_root: The folder that `ann_file` and `image_dir` are relative to.
    """

    def __init__(
        self, data_root: str, ann_file: str = "annotation_train.odgt", image_dir: str = "Images"
    ) -> None:
        path = Path(data_root, ann_file)
        if not path.is_file():
            raise InputError(
                f"{path} is missing. Download CrowdHuman from https://www.crowdhuman.org and unzip "
                f"it in {data_root}, or train without it: --cfg-options "
                "train_dataloader.dataset.sources.crowdhuman=None"
            )
        self.stills = []
        for number, line in enumerate(path.read_bytes().splitlines(), start=1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                boxes = [
                    box["fbox"]
                    for box in record["gtboxes"]
                    if box["tag"] == "person" and not box.get("extra", {}).get("ignore")
                ]
                image = Path(data_root, image_dir, f"{record['ID']}.jpg")
            except (json.JSONDecodeError, KeyError, TypeError) as error:
                raise InputError(
                    f"{path}, line {number}: not an .odgt record: {error!r}"
                ) from error
            self.stills.append(Still.from_xywh(image, boxes, [0] * len(boxes)))
