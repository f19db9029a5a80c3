import pytest
import torch
from torch import nn

from hipwa_mmtrack.models.winograd import WinogradForward, suits_winograd


@pytest.mark.parametrize("shape", [(1, 20, 20), (2, 21, 43), (1, 3, 600), (1, 5, 7)])
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("threads", [1, 4])
def test_it_gives_the_convolutions_values(shape, bias, threads, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    torch.manual_seed(0)
    conv = nn.Conv2d(128, 130, 3, padding=1, bias=bias).requires_grad_(False)
    maps = torch.randn(shape[0], 128, *shape[1:])
    assert suits_winograd(conv)
    torch.testing.assert_close(WinogradForward(conv)(maps), conv(maps), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    "options",
    [
        dict(stride=2),
        dict(dilation=2),
        dict(groups=2),
        dict(padding=0),
        dict(padding_mode="reflect"),
    ],
)
def test_other_convolutions_are_left_alone(options):
    assert not suits_winograd(nn.Conv2d(128, 128, 3, **dict(padding=1) | options))
