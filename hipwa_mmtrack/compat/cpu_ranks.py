"""mmengine's distributed set-up assumes that each rank has a GPU."""

import atexit
import time
from typing import Any

import torch
from mmengine.config import Config
from mmengine.model import MMDistributedDataParallel
from mmengine.registry import MODEL_WRAPPERS


@MODEL_WRAPPERS.register_module()
class CpuDistributedDataParallel(MMDistributedDataParallel):
    """Drops the `device_ids` that the Runner always passes, and that a CPU model may not have."""

    def __init__(self, device_ids: list[int], **kwargs: Any) -> None:
        super().__init__(broadcast_buffers=False, **kwargs)


def start_cpu_ranks(cfg: Config) -> None:
    """Join torchrun's process group over gloo, before the Runner tries to with CUDA."""
    torch.distributed.init_process_group("gloo")
    atexit.register(_leave_group)
    cfg.model_wrapper_cfg = dict(
        type="CpuDistributedDataParallel",
        find_unused_parameters=cfg.get("find_unused_parameters", False),
    )


def _leave_group() -> None:
    # Gloo's threads need the GIL to free the last collective's tensors, and one that asks for it
    # during shutdown aborts the rank. They cannot be joined, and a barrier would hang after an
    # error on one rank, so we give them time.
    time.sleep(1)
    torch.distributed.destroy_process_group()
