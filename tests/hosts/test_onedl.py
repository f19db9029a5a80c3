import json

import pytest
from environments import Environment
from plugin_cases import example
from scoring_cases import walker, write_rows, write_sequence


@pytest.mark.hosts
def test_the_fork_runs_the_demo(tmp_path):
    environment = Environment(tmp_path)
    environment.run(example("hosts", "onedl-mmcv"))
    environment.install_beside_openmmlab()
    assert environment.run_python("import mmdet; print(mmdet.__version__)") == "3.5.1\n"
    environment.run_python("import hipwa_mmtrack, mmdet.datasets")  # training needs these
    environment.check_demo()
    # TrackEval is installed without its requirements here.
    truth = write_sequence(tmp_path / "still", walker([1, 2], 1), 2)
    write_rows(tmp_path / "results" / "still.txt", walker([1, 2], 5))
    assert json.loads(environment.run(f"hipwa eval {truth} results --json"))["HOTA"] == 100
