"""mmengine's Runner, set up for the machine that it finds."""

import copy
import os
import warnings
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dist import is_distributed, master_only
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack.compat.cpu_ranks import start_cpu_ranks
from hipwa_mmtrack.config import explaining_config_mistakes
from hipwa_mmtrack.io.atomic import PartialFile
from hipwa_mmtrack.weights.files import FORMAT_KEY, FORMAT_VERSION
from hipwa_mmtrack.weights.migrations import upgrade_optimizer


class TrackingRunner(Runner):
    """A Runner whose checkpoints are whole or absent, carry a version, and run no code."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._saved: set[Path] = set()

    @classmethod
    def launch(cls, cfg: Config) -> TrackingRunner:
        """Build a runner, as one of torchrun's ranks if that started this process."""
        if "WORLD_SIZE" in os.environ and cfg.get("launcher", "none") == "none":
            cfg.launcher = "pytorch"
        if cfg.get("launcher") == "pytorch" and not (torch.cuda.is_available() or is_distributed()):
            start_cpu_ranks(cfg)
        with explaining_config_mistakes():
            return cls.from_cfg(cfg)

    @property
    def bare_model(self) -> Any:
        """The model, without the wrapper that joins the ranks."""
        return self.model.module if is_model_wrapper(self.model) else self.model

    def build_model(self, model: Any) -> torch.nn.Module:
        return super().build_model(model).to(memory_format=torch.channels_last)

    def build_dataloader(self, *args: Any, **kwargs: Any) -> Any:
        with explaining_config_mistakes():
            return super().build_dataloader(*args, **kwargs)

    @master_only
    def save_checkpoint(
        self, out_dir: str, filename: str, *args: Any, meta: dict | None = None, **kwargs: Any
    ) -> None:
        meta = {**(meta or {}), FORMAT_KEY: str(FORMAT_VERSION)}
        path = Path(out_dir, filename)
        output = PartialFile(path)
        super().save_checkpoint(out_dir, output.partial_path.name, *args, meta=meta, **kwargs)
        if path.exists() and path not in self._saved:
            self._set_aside(path)
        self._saved.add(path)
        output.finish(None)

    def _set_aside(self, path: Path) -> None:
        """Keep another run's checkpoint, whose name this run needs."""
        folder = path.with_name(f"before_{self.timestamp}")
        folder.mkdir(exist_ok=True)
        self.logger.info(f"Moving the earlier {path.name} to {folder}")
        path.rename(folder / path.name)

    def load_checkpoint(self, *args: Any, **kwargs: Any) -> dict:
        checkpoint = super().load_checkpoint(*args, **kwargs)
        checkpoint.get("meta", {}).pop("config", None)  # `resume` would run it as Python
        return checkpoint

    def resume(self, filename: str, *args: Any, **kwargs: Any) -> None:
        """Resume. If the config's schedule has another length now, follow that one."""
        schedulers = self.param_schedulers or []
        planned = [copy.deepcopy(each.state_dict()) for each in schedulers]
        first_rates = [group["lr"] for group in self.optim_wrapper.param_groups]
        super().resume(filename, *args, **kwargs)
        upgrade_optimizer(self.optim_wrapper.optimizer)
        if [each.end for each in schedulers] == [state["end"] for state in planned]:
            return
        for scheduler, state in zip(schedulers, planned, strict=True):
            scheduler.load_state_dict(state)
        for group, rate in zip(self.optim_wrapper.param_groups, first_rates, strict=True):
            group["lr"] = rate
        # Schedulers work from the last rate, so they have to be run up to this step.
        with warnings.catch_warnings(action="ignore"):  # that no optimizer step came between
            for _ in range(self.iter):
                for scheduler in schedulers:
                    scheduler.step()
