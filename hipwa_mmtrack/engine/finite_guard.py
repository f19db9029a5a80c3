"""Keeps a non-finite loss from reaching the weights."""

import math
from typing import Any

import torch
from mmdet.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner
from torch import Tensor
from torch.optim import Optimizer

from hipwa_mmtrack.errors import InputError


@HOOKS.register_module()
class FiniteGuardHook(Hook):
    """Undoes a step whose loss or gradients are not finite.

    Args:
        patience: This many such losses in a row stop the run.
    """

    priority = "VERY_HIGH"  # before weights are averaged or saved

    def __init__(self, patience: int = 20) -> None:
        self.patience = patience
        self.failures = 0

    def before_train(self, runner: Runner) -> None:
        runner.optim_wrapper.optimizer.register_step_pre_hook(_drop_non_finite_gradients)
        self.statistics = [each for each in runner.model.buffers() if each.is_floating_point()]
        self.last_good = [each.clone() for each in self.statistics]

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if math.isfinite(outputs["loss"].item()):
            self.failures = 0
            _copy(self.statistics, self.last_good)
            return
        _copy(self.last_good, self.statistics)  # batch norm learns in the forward pass
        self.failures += 1
        runner.logger.warning(f"The loss of iteration {runner.iter + 1} is not finite; skipped.")
        if self.failures >= self.patience:
            raise InputError(
                f"the loss was not finite {self.patience} times in a row: lower the learning "
                "rate, or check the labels"
            )


def _copy(sources: list[Tensor], targets: list[Tensor]) -> None:
    if sources:
        torch._foreach_copy_(targets, sources)


def _drop_non_finite_gradients(optimizer: Optimizer, *_: Any) -> None:
    """Optimizers pass over parameters with no gradient. Ranks share gradients, so they agree."""
    gradients = [p.grad for g in optimizer.param_groups for p in g["params"] if p.grad is not None]
    if not torch.nn.utils.get_total_norm(gradients).isfinite():
        optimizer.zero_grad(set_to_none=True)
