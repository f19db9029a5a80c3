"""mmengine resolves `_base_ = "package::file.py"` only for a fixed list of packages.

For mmdet it also reads the whole model zoo's index first, which is slow.
"""

from importlib.resources import files
from pathlib import Path

from mmengine.config import Config

PACKAGED_CONFIGS = Path(str(files("hipwa_mmtrack.configs")))
MMDET_FILES = Path(str(files("mmdet")), ".mim")
_resolve_other_base = Config._get_cfg_path


def resolve_base(base: str, child: str = "") -> tuple[str, str | None]:
    """The file that the config `child` means by `base`, and the registry scope of its types."""
    package, _, name = base.partition("::")
    if package == "hipwa_mmtrack":
        return str(PACKAGED_CONFIGS / name), None
    if package == "mmdet":
        return str(MMDET_FILES / "configs" / name), package
    return _resolve_other_base(base, child)


Config._get_cfg_path = staticmethod(resolve_base)
