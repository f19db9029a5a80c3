"""mmengine lays out the same config with yapf five times a run and at every checkpoint."""

from typing import Any

from mmengine.config import config

_lay_out = config.FormatCode
_last: dict[str, Any] = {}


def _lay_out_once(text: str, **options: Any) -> Any:
    if _last.get("text") != text:
        _last.update(text=text, result=_lay_out(text, **options))
    return _last["result"]


config.FormatCode = _lay_out_once
