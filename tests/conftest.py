import pytest


@pytest.fixture(autouse=True, scope="session")
def unformatted_configs():
    """mmengine lays out each run's config with yapf, which takes longer than a tiny run."""
    import hipwa_mmtrack.compat.config_layout  # noqa: F401

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mmengine.config.config.FormatCode", lambda text, **_: (text, False))
        yield
