"""`torch.load` refuses the logs that mmengine stores in its checkpoints.

We allow exactly those types, so that `weights_only` can stay on.
"""

from typing import Any

import numpy as np
import torch
from mmengine.logging import HistoryBuffer

_rebuild_array: Any = np.empty(0).__reduce__()[0]
_rebuild_scalar: Any = np.float64(0).__reduce__()[0]


def _history_statistic(owner: object, name: str) -> object:
    """Stand in for `getattr`, by which a pickled HistoryBuffer names its own methods."""
    if owner is not HistoryBuffer or name not in ("min", "max", "mean", "current"):
        raise ValueError(f"it asks for the attribute {name!r} of {owner!r}")
    return getattr(HistoryBuffer, name)


torch.serialization.add_safe_globals(
    [
        HistoryBuffer,
        (_history_statistic, "builtins.getattr"),
        np.ndarray,
        np.dtype,
        *(type(np.dtype(name)) for name in ("float32", "float64", "int32", "int64")),
        # NumPy 2 renamed `core`. Checkpoints come from both sides of that change.
        *(
            (rebuild, f"numpy.{core}.multiarray.{rebuild.__name__}")
            for rebuild in (_rebuild_array, _rebuild_scalar)
            for core in ("core", "_core")
        ),
    ]
)
