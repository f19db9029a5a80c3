import subprocess
import sys

import pytest
import torch
import torchvision

import hipwa_mmtrack  # noqa: F401

# isort: split
from mmcv import _ext, ops

stand_in_only = pytest.mark.skipif(
    not _ext.__file__.endswith("torchvision_ops.py"), reason="compiled mmcv is installed"
)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_roi_align_and_its_gradient_equal_torchvisions(device):
    """With compiled mmcv installed, this compares it with what the stand-in serves."""
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    features = torch.rand(2, 3, 12, 16, device=device, requires_grad=True)
    rois = torch.tensor([[1, 3.5, 2, 40, 33], [0, -6, 10, 70, 60]], device=device)
    ours = ops.RoIAlign((3, 2), 0.25)(features, rois)
    reference = torchvision.ops.roi_align(features, rois, (3, 2), 0.25, aligned=True)
    torch.testing.assert_close(ours, reference)
    gradients = [torch.autograd.grad(each.square().sum(), features) for each in (ours, reference)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(("offset", "kept"), [(0, [1, 0, 2]), (1, [1, 2])])
def test_nms_counts_pixels_by_its_offset(offset, kept):
    # The first two overlap by 1/3, or by 1/2 when both ends of a side count.
    boxes = torch.tensor([[0.0, 0, 2, 2], [1, 0, 3, 2], [9, 9, 11, 11]])
    assert ops.nms(boxes, torch.tensor([0.8, 0.9, 0.7]), 0.4, offset)[1].tolist() == kept


@stand_in_only
def test_another_op_names_itself_and_the_fix():
    with pytest.raises(NotImplementedError, match=r"softnms needs compiled mmcv.*install"):
        ops.soft_nms(torch.tensor([[0.0, 0, 2, 2]]), torch.tensor([0.8]))


def test_a_compiled_module_comes_before_the_stand_in(tmp_path):
    (tmp_path / "mmcv").mkdir()
    (tmp_path / "mmcv" / "__init__.py").touch()
    (tmp_path / "mmcv" / "_ext.py").write_text("compiled = 'yes'")
    script = (
        "import hipwa_mmtrack, mmcv._ext, sys; print(mmcv._ext.compiled, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split() == [
        b"yes",
        b"False",
    ]
