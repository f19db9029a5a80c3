"""Training on two kinds of data in one step."""

from collections.abc import Mapping
from typing import Any

from mmdet.registry import DATASETS
from torch.utils.data import Dataset


@DATASETS.register_module()
class ZippedDatasets(Dataset):
    """Item i joins the keys of each data set's item i. The data sets' configs come by name."""

    def __init__(self, **datasets: Mapping[str, Any] | None) -> None:
        self.datasets = [DATASETS.build(cfg) for cfg in datasets.values() if cfg is not None]

    def __len__(self) -> int:
        return max(map(len, self.datasets))

    def __getitem__(self, draw: int) -> dict[str, Any]:
        return {key: value for dataset in self.datasets for key, value in dataset[draw].items()}
