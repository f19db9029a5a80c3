"""The test set: whole sequences."""

from pathlib import Path

from mmdet.registry import DATASETS

from hipwa_mmtrack.datasets.videos import select_sequences
from hipwa_mmtrack.io.sequences import Half, Sequence


@DATASETS.register_module()
class SequenceDataset:
    """Each item is a sequence, which `SequenceTestLoop` streams.

    Args:
        data_root: A MOTChallenge or DanceTrack sequence, a folder of them, or a KITTI folder.
        half: "val" keeps to the second half of each sequence. None takes all of it.
        include: A pattern for the sequences' names.
        detections: A file in each sequence that replaces the detector, as `det/yolox.txt`.
        pipeline: Not used here. The hosts' `inference_mot` reads it from this part of a config.
    """

    def __init__(
        self,
        data_root: str,
        half: Half = None,
        include: str = "*",
        detections: str | None = None,
        pipeline: object = None,
    ) -> None:
        self.root, self.half, self.detections = Path(data_root), half, detections
        self.sequences = select_sequences(data_root, include)

    def __len__(self) -> int:
        return len(self.sequences)

    def __getitem__(self, index: int) -> Sequence:
        return self.sequences[index]
