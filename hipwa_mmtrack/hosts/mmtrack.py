"""MMTracking has a registry of its own, which does not look into mmdet's."""

from mmdet.registry import MODELS


def register_with_mmtrack() -> None:
    """Register with MMTracking, where it can run, all that we have registered with mmdet."""
    try:
        from mmtrack.registry import MODELS as MMTRACK_MODELS
    except ImportError, AssertionError:  # it asserts on import that mmdet is an old one
        return
    for name, module in MODELS.module_dict.items():
        if module.__module__.startswith("hipwa_mmtrack."):
            MMTRACK_MODELS.register_module(name, force=True, module=module)
