from uuid import uuid4

import pytest
from mmengine.runner import Runner


@pytest.fixture(autouse=True, scope="session")
def unformatted_configs():
    """mmengine lays out each run's config with yapf, which takes longer than a tiny run."""

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mmengine.config.config.FormatCode", lambda text, **_: (text, False))
        yield


@pytest.fixture(autouse=True, scope="session")
def separate_runs():
    """mmengine gives runs that start in the same second one name, and so one log and one state."""
    start = Runner.__init__

    def start_apart(runner, *args, **kwargs):
        start(runner, *args, **{**kwargs, "experiment_name": uuid4().hex})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Runner, "__init__", start_apart)
        yield
