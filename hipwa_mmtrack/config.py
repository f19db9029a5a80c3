"""Finding and reading configs."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmengine.config import Config

from hipwa_mmtrack.compat.config_packages import PACKAGED_CONFIGS, resolve_base
from hipwa_mmtrack.errors import InputError

DEFAULT_CONFIG = "hipwa_default"


def load_config(
    config: str | Path | Config | None = None, options: Mapping[str, Any] | None = None
) -> Config:
    """Read a config.

    Args:
        config: A path, a packaged config's name, or a config to copy. None is the shipped model.
        options: Overrides by dotted key, as `--cfg-options` gives them.
    """
    cfg = copy.deepcopy(config) if isinstance(config, Config) else _read(config or DEFAULT_CONFIG)
    cfg.merge_from_dict(dict(options or {}))
    return cfg


@contextmanager
def explaining_config_mistakes() -> Iterator[None]:
    """Around building from a config: a misspelt key or type is the user's to fix."""
    try:
        yield
    except (TypeError, KeyError) as error:
        raise InputError(f"the config cannot be built: {error}") from error


def _read(config: str | Path) -> Config:
    is_packaged = str(config).startswith(("mmdet::", "hipwa_mmtrack::"))
    path = Path(resolve_base(str(config))[0] if is_packaged else config)
    if not path.is_file():
        name = path.as_posix().removeprefix("configs/").removesuffix(".py")
        path = PACKAGED_CONFIGS / f"{name}.py"
    if not path.is_file():
        raise InputError(f"{config}: no such config file, and none in {PACKAGED_CONFIGS}")
    try:
        return Config.fromfile(path)
    except (SyntaxError, NameError) as error:
        raise InputError(f"{path} is not a valid config: {error}") from error
