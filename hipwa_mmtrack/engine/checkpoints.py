"""The kinds of file that `load_from` and `init_cfg` may name, beyond mmengine's own."""

from pathlib import Path

from huggingface_hub import hf_hub_download
from mmengine.runner.checkpoint import CheckpointLoader
from torch import Tensor

from hipwa_mmtrack.weights.files import SHIPPED_PREFIX, read_weights

HUB_PREFIX = "hf://"


@CheckpointLoader.register_scheme(prefixes=HUB_PREFIX)
def load_from_hub(filename: str, map_location: object = None) -> dict[str, Tensor]:
    """Download `hf://OWNER/MODEL`, an ImageNet backbone, and leave out its classifier."""
    state = read_weights(Path(hf_hub_download(filename[len(HUB_PREFIX) :], "model.safetensors")))
    return {key: value for key, value in state.items() if not key.startswith("fc.")}


@CheckpointLoader.register_scheme(prefixes=[SHIPPED_PREFIX, r".*\.safetensors$"])
def load_from_safetensors(filename: str, map_location: object = None) -> dict[str, Tensor]:
    return read_weights(filename)
