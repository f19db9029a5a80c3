"""Lets a plain `import hipwa_mmtrack` register our modules, though it imports no mmdet."""

import sys

_PLUGIN = "hipwa_mmtrack.plugin"


class _RegistryWatcher:
    """Finds no module. It only notices when mmdet's models are first imported."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "mmdet.models":
            _add_location()


def register_on_first_lookup() -> None:
    if "mmdet.models" in sys.modules:
        _add_location()
    elif _RegistryWatcher not in sys.meta_path:
        sys.meta_path.insert(0, _RegistryWatcher)


def _add_location() -> None:
    """A registry imports its locations when it is first asked for a name."""
    from mmdet.registry import MODELS

    if _PLUGIN not in MODELS._locations:
        MODELS._locations.append(_PLUGIN)
        MODELS._imported = False
