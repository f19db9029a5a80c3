"""Drawing from several sources of training data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from mmdet.registry import DATASETS

from hipwa_mmtrack.errors import InputError


class Mixture:
    """Sources by name, so that `--cfg-options` and child configs can reach each one.

    Args:
        configs: Each may add a `weight`, its share of the draws, and a `view`, which is left to
            the caller. None switches a source off.
    """

    def __init__(self, configs: Mapping[str, Mapping[str, Any] | None]) -> None:
        self.configs = {name: cfg for name, cfg in configs.items() if cfg is not None}
        if not self.configs:
            raise InputError("every training source is switched off")
        self.sources = []
        for name, cfg in self.configs.items():
            source = DATASETS.build({k: v for k, v in cfg.items() if k not in ("weight", "view")})
            if len(source) == 0:
                raise InputError(f"the training source {name!r} has no frames")
            self.sources.append((name, source))
        weights = [cfg.get("weight", 1) for cfg in self.configs.values()]
        self.shares = np.divide(weights, sum(weights))

    def __len__(self) -> int:
        return sum(len(source) for _, source in self.sources)

    def choose(self, rng: np.random.Generator) -> tuple[str, Any]:
        """A random source, and its name."""
        return self.sources[rng.choice(len(self.sources), p=self.shares)]
