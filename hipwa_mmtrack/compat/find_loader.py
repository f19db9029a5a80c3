"""mmengine and mmcv look for compiled ops with `pkgutil.find_loader`, which Python has dropped."""

import pkgutil
from importlib.abc import Loader
from importlib.util import find_spec


def _find_loader(name: str) -> Loader | None:
    spec = find_spec(name)
    return spec.loader if spec else None


vars(pkgutil).setdefault("find_loader", _find_loader)
