import pytest
import torch

import hipwa_mmtrack  # noqa: F401
from hipwa_mmtrack.models.hipwa.encoder import HierarchicalPartWholeEncoder

BOXES = torch.tensor([[8.0, 8, 40, 72], [32, 16, 96, 80]])


def make_encoder(**levels):
    torch.manual_seed(0)
    return HierarchicalPartWholeEncoder(4, (8,), 16, 2, (2, 2), **levels)


def encode(encoder, features):
    return encoder([features], BOXES, torch.ones(2), torch.zeros(2))


def test_attention_weights_depend_on_the_query():
    encoder = make_encoder()
    _, weights = encoder._attend(5 * torch.randn(1, 5, 16), torch.randn(1, 16))
    torch.testing.assert_close(weights.sum(-1), torch.ones(1, 5))
    assert weights[0, :, 0].std() > 0.02


@pytest.mark.parametrize("union", [False, True])
def test_a_neighbours_pixels_reach_the_token_only_through_the_union(union):
    encoder, features = make_encoder(union=union), torch.randn(1, 4, 16, 16)
    changed = features.clone()
    changed[..., 8:12] += 5  # inside the second box, and well outside the first
    before, after = (encode(encoder, each).tokens[0] for each in (features, changed))
    assert torch.allclose(before, after) != union


@pytest.mark.parametrize("parts", [None, (2, 2)])
def test_detail_that_the_body_averages_away_reaches_the_token_only_through_parts(parts):
    encoder, features = make_encoder(parts=parts, union=False), torch.randn(1, 4, 16, 16)
    changed = features.clone()
    changed[:, :, 1:3] += 3
    changed[:, :, 3:5] -= 3  # the first box's top bins keep their mean
    before, after = (encode(encoder, each).tokens[0] for each in (features, changed))
    assert torch.allclose(before, after, atol=1e-4) == (parts is None)


def test_the_cheap_background_zeroes_the_cells_of_the_box():
    encoder = make_encoder()
    backgrounds = encoder.masked_backgrounds(encode(encoder, torch.ones(1, 4, 16, 16)), BOXES)
    # The union spans x 8 to 96 and y 8 to 80, so its cells are centred at x 30, 74 and y 26, 62.
    assert backgrounds[:, 0].tolist() == [[[0, 1], [0, 1]], [[1, 0], [1, 0]]]
