"""mmengine resolves `_base_ = "package::file.py"` only for a fixed list of packages."""

import warnings
from importlib.resources import files
from pathlib import Path

from mmengine.config import Config

PACKAGED_CONFIGS = Path(str(files("hipwa_mmtrack.configs")))
_PREFIX = "hipwa_mmtrack::"
_resolve_other_base = Config._get_cfg_path


def _resolve_base(base: str, child: str) -> tuple[str, str | None]:
    if base.startswith(_PREFIX):
        return str(PACKAGED_CONFIGS / base.removeprefix(_PREFIX)), None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="pkg_resources is deprecated")
        return _resolve_other_base(base, child)


Config._get_cfg_path = staticmethod(_resolve_base)
