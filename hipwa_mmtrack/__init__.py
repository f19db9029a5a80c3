"""Multi-object tracking with HiPWA. Importing the package imports no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import hipwa_mmtrack.compat.find_loader  # noqa: F401
from hipwa_mmtrack.compat.missing_ops import install_stand_in
from hipwa_mmtrack.compat.opencv_libraries import explaining_missing_libraries
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.hosts.lazy_registration import register_on_first_lookup

if TYPE_CHECKING:
    from hipwa_mmtrack.api.tracker import Tracker
    from hipwa_mmtrack.api.video import track_video
    from hipwa_mmtrack.config import load_config
    from hipwa_mmtrack.tracks import Tracks

__version__ = "0.1.0"
__all__ = ["InputError", "Tracker", "Tracks", "load_config", "track_video"]

_LAZY_MODULES = {
    "Tracker": "api.tracker",
    "Tracks": "tracks",
    "load_config": "config",
    "track_video": "api.video",
}

install_stand_in()
register_on_first_lookup()


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with explaining_missing_libraries():
        return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
