import torch

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack.compat.deformable_attention import deformable_attention, stock_attention


def test_it_agrees_with_mmcv_inside_the_maps_and_outside():
    torch.manual_seed(0)
    shapes = torch.tensor([[5, 7], [2, 3], [1, 1]])
    values = torch.randn(2, 42, 4, 8)
    locations, weights = torch.rand(2, 30, 4, 3, 2, 2) * 3 - 1, torch.rand(2, 30, 4, 3, 2)
    with torch.no_grad():
        found = deformable_attention(values, shapes, locations, weights)
    torch.testing.assert_close(found, stock_attention(values, shapes, locations, weights))
