"""A model as named parts, each of which knows whether it has weights."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mmdet.registry import MODELS
from mmengine.model import BaseModel
from torch import Tensor, nn

from hipwa_mmtrack.compat.narrow_convolutions import unstride_narrow_convolutions
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.weights.files import read_weights
from hipwa_mmtrack.weights.migrations import upgrade_part

PartConfig = Mapping[str, Any] | None


class PartedModel(BaseModel):
    """Builds parts from configs, loads each one whole or not at all, and refuses random ones.

    A part's config may hold two keys beside its own arguments:

    - `weights`, a file that is loaded as the part is built. The hosts' inference paths never call
      `init_weights`, so `init_cfg` would leave the part random.
    - `frozen`, which keeps training from changing it.
    """

    def __init__(self, data_preprocessor: PartConfig = None) -> None:
        super().__init__(data_preprocessor)
        self.parts: dict[str, Any] = {}
        self.with_weights: set[str] = set()
        self.frozen: set[str] = set()

    def build_part(self, name: str, cfg: PartConfig) -> Any:
        """Build a part, which the caller then keeps as the attribute `name`."""
        if cfg is None:
            return None
        cfg = dict(cfg)
        weights, frozen = cfg.pop("weights", None), cfg.pop("frozen", False)
        self.parts[name] = part = MODELS.build(cfg)
        unstride_narrow_convolutions(part)
        if weights is not None:
            load_part(part, name, weights)
            self.with_weights.add(name)
        part.register_load_state_dict_pre_hook(partial(self._note_loaded_alone, name))
        if frozen:
            self.freeze(name)
        return part

    def _note_loaded_alone(
        self, name: str, part: nn.Module, state: Mapping[str, Tensor], prefix: str, *args: Any
    ) -> None:
        """mmdet's `--detector` loads a checkpoint straight into `model.detector`."""
        if not prefix and _shapes(state) == _shapes(part.state_dict()):
            self.with_weights.add(name)

    def freeze(self, name: str) -> None:
        self.parts[name].requires_grad_(False).eval()
        self.frozen.add(name)

    def load_checkpoint(self, path: str | Path, but: str | None = None) -> None:
        """Replace the parts that a checkpoint holds, but for one if named, and leave the others."""
        state = {k: v for k, v in read_weights(path).items() if k.partition(".")[0] != but}
        try:
            self.load_state_dict(state, strict=False)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def require_weights(self, *names: str) -> None:
        """Refuse to go on if any of these parts, where the model has it, is still random."""
        if random := [n for n in names if n in self.parts and n not in self.with_weights]:
            raise InputError(
                f"no trained weights for the model's {', '.join(random)}: pass --checkpoint, "
                "or name a file as `weights` in the config"
            )

    def init_weights(self) -> None:
        for name, part in self.parts.items():
            if name not in self.with_weights and hasattr(part, "init_weights"):
                part.init_weights()

    def train(self, mode: bool = True) -> PartedModel:
        super().train(mode)
        for name in self.frozen:
            self.parts[name].eval()
        return self

    def mark_trained(self) -> None:
        """Note that a training step is being taken."""
        self.require_weights(*self.frozen)
        self.with_weights.update(self.parts)

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *args: Any) -> None:
        # Every loader passes through here: torch's, the Runner's and the hosts'.
        held = {name: part_state(state, prefix + name) for name in self.parts}
        held = {name: upgrade_part(name, weights) for name, weights in held.items() if weights}
        if not held:
            raise InputError(
                f"the checkpoint does not fit the config: it holds no {' or '.join(self.parts)}"
            )
        for name, weights in held.items():
            _check_fit(self.parts[name], name, weights)
            state.update({f"{prefix}{name}.{key}": value for key, value in weights.items()})
        self.with_weights.update(held)
        super()._load_from_state_dict(state, prefix, *args)


def part_state(state: Mapping[str, Tensor], name: str) -> dict[str, Tensor]:
    """The entries of one part, without its name."""
    start = f"{name}."
    return {key[len(start) :]: value for key, value in state.items() if key.startswith(start)}


def load_part(part: nn.Module, name: str, path: str | Path) -> None:
    """Load a part from a file of whole parts, or from one of that part alone, as mmdet's are."""
    state = read_weights(path)
    state = upgrade_part(name, part_state(state, name) or state)
    _check_fit(part, name, state, source=str(path))
    part.load_state_dict(state, strict=False)


def _check_fit(
    part: nn.Module, name: str, state: Mapping[str, Tensor], source: str = "the checkpoint"
) -> None:
    wanted, given = _shapes(part.state_dict()), _shapes(state)
    if misfits := [key for key in wanted | given if wanted.get(key) != given.get(key)]:
        key = misfits[0]
        raise InputError(
            f"{source} does not fit the config's {name}: {key} is {given.get(key, 'absent')} in "
            f"the file and {wanted.get(key, 'absent')} in the model ({len(misfits)} tensors differ)"
        )


def _shapes(state: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    # Older mmdet checkpoints lack the step counter of batch norm, and store the pixel statistics
    # and a second, averaged copy of the weights.
    return {
        key: tuple(value.shape)
        for key, value in state.items()
        if not key.endswith("num_batches_tracked")
        and not key.startswith(("data_preprocessor.", "ema_"))
    }
