_base_ = "mmdet::_base_/default_runtime.py"

custom_imports = dict(imports=["hipwa_mmtrack.plugin"])

del _base_.default_hooks.visualization, _base_.visualizer, _base_.vis_backends
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=1000, max_keep_ckpts=3))
custom_hooks = [dict(type="FiniteGuardHook")]
log_processor = dict(by_epoch=False)
