"""mmdet cannot be imported without `mmcv._ext`, which mmcv-lite lacks."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path


class _StandInFinder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "mmcv._ext":
            return None
        return spec_from_file_location(name, Path(__file__).with_name("torchvision_ops.py"))


def install_stand_in() -> None:
    """Serve `mmcv._ext` from torchvision, unless compiled mmcv is there."""
    # As the last finder, it is asked only when no other has found the compiled module.
    if _StandInFinder not in sys.meta_path:
        sys.meta_path.append(_StandInFinder)
