"""The sequences that accuracy is measured on, and their detections."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from contenders import WITHOUT_APPEARANCE
from printing import progress

from hipwa_mmtrack import load_config
from hipwa_mmtrack.api.building import build_model
from hipwa_mmtrack.api.loop import track_source
from hipwa_mmtrack.io.results import DetectionWriter
from hipwa_mmtrack.io.sequences import Half, Sequence, find_sequences
from hipwa_mmtrack.io.sources import sequence_source
from hipwa_mmtrack.weights.files import read_weights


@dataclass(frozen=True)
class ValidationSet:
    """Sequences that are scored together.

    Attributes:
        folder: Where they are, inside the data folder.
        detections: The file in each sequence. None is the shipped detector.
        pattern: Chooses among them, where a download holds more.
    """

    title: str
    folder: str
    half: Half
    detections: str | None
    has_frames: bool = True
    pattern: str = "*"

    def sequences(self, data: Path) -> list[Sequence]:
        return [
            each for each in find_sequences(data / self.folder) if each.root.match(self.pattern)
        ]

    def detection_file(self, sequence: Sequence, cache: Path, fresh: bool) -> Path:
        if self.detections is not None:
            return sequence.root / self.detections
        path = cache / _detector_hash() / f"{sequence.name}-{self.half or 'all'}.txt"
        if fresh or not path.is_file():
            _detect(sequence, self.half, path)
        return path


_YOLOX = "det/yolox.txt"
_MOT17 = "MOT17-[01][139]-FRCNN"
_PETS = "MOT15/train/PETS09-S2L1"
SETS = {
    "dancetrack": ValidationSet("DanceTrack, boxes", "boxes/DanceTrack/val", None, _YOLOX, False),
    "mot17-boxes": ValidationSet("MOT17, boxes", "boxes/MOT17/train", "val", _YOLOX, False),
    "mot17": ValidationSet("MOT17-09/11/13", "MOT17/train", "val", _YOLOX, pattern=_MOT17),
    "mot17-6fps": ValidationSet("MOT17 at 6 frames/s", "MOT17-6fps/train", "val", _YOLOX),
    "mot20": ValidationSet("MOT20-01", "MOT20/train/MOT20-01", "val", _YOLOX),
    "pets": ValidationSet("PETS09", _PETS, None, "det/frcnn.txt"),
    "mot17-detector": ValidationSet(
        "MOT17-09/11/13, shipped detector", "MOT17/train", "val", None, pattern=_MOT17
    ),
    "pets-detector": ValidationSet("PETS09, shipped detector", _PETS, None, None),
}


def _detector_hash() -> str:
    model = load_config().model
    digest = hashlib.sha256(repr((model.detector, model.test_size)).encode())
    for _, tensor in sorted(read_weights(model.detector.weights).items()):
        digest.update(tensor.numpy().tobytes())
    return digest.hexdigest()[:16]


def _detect(sequence: Sequence, half: Half, path: Path) -> None:
    progress(f"Detecting in {sequence.name}")
    model = build_model(cfg_options=WITHOUT_APPEARANCE | {"model.tracker.camera_motion": False})
    frames = track_source(model, sequence_source(sequence), half=half)
    # All before any is written, since the writer would keep an interrupted file.
    found = {frame.index: frame.detections for frame in frames}
    with DetectionWriter(path) as writer:
        for index, rows in found.items():
            writer.write_detections(index, rows)
