"""Reading and writing weight files. No code in a file is ever run."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

import hipwa_mmtrack.compat.checkpoint_types  # noqa: F401
from hipwa_mmtrack.compat.hub_detr import convert_hub_detr, is_hub_detr
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.atomic import PartialFile

FORMAT_KEY = "hipwa_format"
FORMAT_VERSION = 2
SHIPPED_PREFIX = "shipped://"
HUB_PREFIX = "hf://"
# The unpickler reads any bytes as instructions, so a wrong file fails in many ways.
_NOT_WEIGHTS = (
    SafetensorError,
    pickle.UnpicklingError,
    RuntimeError,
    EOFError,
    ValueError,
    LookupError,
    AttributeError,
)


def read_weights(name: str | Path) -> dict[str, Tensor]:
    """Read safetensors, a training checkpoint, `shipped://NAME` or `hf://OWNER/MODEL`."""
    _, state = read_checkpoint(name)
    return convert_hub_detr(state) if is_hub_detr(state) else state


def read_checkpoint(name: str | Path) -> tuple[Mapping[str, Any], dict[str, Tensor]]:
    """A file's metadata, and its state dict as it is stored."""
    path = Path(name).expanduser()
    if str(name).startswith(HUB_PREFIX):
        path = Path(hf_hub_download(str(name).removeprefix(HUB_PREFIX), "model.safetensors"))
    if str(name).startswith(SHIPPED_PREFIX):
        path = Path(__file__).with_name(f"{str(name).removeprefix(SHIPPED_PREFIX)}.safetensors")
    if not path.is_file():
        raise InputError(f"{name}: no such weights file")
    try:
        if path.suffix.lower() == ".safetensors":
            with safe_open(path, "pt") as file:
                meta, state = file.metadata() or {}, {k: file.get_tensor(k) for k in file.keys()}  # noqa: SIM118
        else:
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
            meta, state = checkpoint.get("meta", {}), checkpoint.get("state_dict", checkpoint)
        if not all(isinstance(value, Tensor) for value in state.values()):
            raise ValueError("not a state dict")
    except _NOT_WEIGHTS as error:
        raise InputError(
            f"{name} is damaged, is not a checkpoint, or holds objects other than weights"
        ) from error
    check_format(meta, name)
    return meta, {key.removeprefix("module."): value for key, value in state.items()}


def check_format(meta: Mapping[str, str], name: str | Path) -> None:
    """Refuse a file from a later release. Other projects' files carry no version."""
    if int(meta.get(FORMAT_KEY, FORMAT_VERSION)) > FORMAT_VERSION:
        raise InputError(f"{name} has format {meta[FORMAT_KEY]}: upgrade hipwa_mmtrack to read it")


def write_weights(state: Mapping[str, Tensor], path: Path, half: bool = False) -> None:
    """Write safetensors.

    Args:
        half: Store matrices in half precision. Vectors stay as they are, since some norm
            statistics leave half's range.
    """
    tensors = {
        # Copied, since safetensors refuses tensors that share memory, as RTMDet's do.
        key: (value.half() if half and value.ndim > 1 else value).contiguous().clone()
        for key, value in state.items()
    }
    output = PartialFile(path)
    output.partial_path.write_bytes(save(tensors, {FORMAT_KEY: str(FORMAT_VERSION)}))
    output.finish(None)
