"""The kinds of file that `load_from` and `init_cfg` may name, beyond mmengine's own."""

from mmengine.runner.checkpoint import CheckpointLoader
from torch import Tensor

from hipwa_mmtrack.weights.files import HUB_PREFIX, SHIPPED_PREFIX, read_weights


@CheckpointLoader.register_scheme(prefixes=HUB_PREFIX)
def load_from_hub(filename: str, map_location: object = None) -> dict[str, Tensor]:
    """Download `hf://OWNER/MODEL`, and leave out an ImageNet backbone's classifier."""
    state = read_weights(filename)
    return {key: value for key, value in state.items() if not key.startswith("fc.")}


@CheckpointLoader.register_scheme(prefixes=[SHIPPED_PREFIX, r".*\.safetensors$"])
def load_from_safetensors(filename: str, map_location: object = None) -> dict[str, Tensor]:
    return read_weights(filename)
