"""mmengine's distributed set-up assumes that each rank has a GPU."""

import atexit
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
    # Left to the interpreter's shutdown, gloo's threads can abort a rank that has succeeded.
    atexit.register(torch.distributed.destroy_process_group)
    cfg.model_wrapper_cfg = dict(
        type="CpuDistributedDataParallel",
        find_unused_parameters=cfg.get("find_unused_parameters", False),
    )
