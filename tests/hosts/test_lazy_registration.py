import subprocess
import sys

SCRIPT = """
import sys
import hipwa_mmtrack
print("torch" in sys.modules)
from mmdet.registry import MODELS
print(MODELS.build(dict(type="SlidingWindowTracker")).window)
"""


def test_importing_the_package_is_cheap_and_enough_for_mmdets_registry():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT]).split() == [b"False", b"24"]
