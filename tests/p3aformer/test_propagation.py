import math

import cv2
import numpy as np
import pytest
import torch

from hipwa_mmtrack import InputError
from hipwa_mmtrack.models.p3aformer.propagation import (
    FrameFeatures,
    PixelWisePropagation,
    backward_flow,
    flow_in_cells,
    fuse,
    similarity_weights,
    warp,
)


def uniform_flow(x, y, height, width):
    return torch.tensor([x, y], dtype=torch.float32).view(1, 2, 1, 1).expand(1, 2, height, width)


def row_of(*vectors):
    """A (1, C, 1, w) map."""
    return torch.tensor(vectors, dtype=torch.float32).T[None, :, None]


def panned_pair():
    """(current, previous): a texture that has moved 8 pixels right and 4 down."""
    noise = np.random.default_rng(0).integers(0, 256, (25, 34, 3), np.uint8)
    scene = torch.from_numpy(cv2.resize(noise, (136, 100), interpolation=cv2.INTER_CUBIC))
    scene = scene.permute(2, 0, 1)[None]
    return scene[..., :96, :128], scene[..., 4:, 8:]


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (0, 0, [[0, 10, 20], [30, 40, 50]]),
        (-1, 0, [[0, 0, 10], [30, 30, 40]]),
        (0, 1, [[30, 40, 50], [30, 40, 50]]),
        (0.5, -0.5, [[5, 15, 20], [20, 30, 35]]),
    ],
)
def test_warping_by_a_known_flow(x, y, expected):
    maps = torch.tensor([[[[0.0, 10, 20], [30, 40, 50]]]])
    assert warp(maps, uniform_flow(x, y, 2, 3))[0, 0].numpy() == pytest.approx(
        np.array(expected), abs=1e-4
    )


def test_flow_is_averaged_and_counted_in_cells_of_a_padded_map():
    flow = uniform_flow(8, -2, 4, 6).clone()
    flow[0, 0, :, :2] = 0
    assert flow_in_cells(flow, 4, (1, 2)).flatten().tolist() == [1, 2, -0.5, -0.5]


def test_similarity_weights_are_the_exponential_of_the_cosine():
    current, warped = (
        row_of((1, 0), (1, 0), (1, 0), (3, 4)),
        row_of((5, 0), (0, 2), (-1, 0), (4, 3)),
    )
    assert similarity_weights(current, warped).flatten().tolist() == pytest.approx(
        [math.e, 1, 1 / math.e, math.exp(24 / 25)]
    )


def test_fusion_takes_half_of_a_like_pixel_and_less_of_an_unlike_one():
    fused = fuse(row_of((2, 0), (1, 0)), row_of((4, 0), (0, 1)))
    expected = row_of((3, 0), (math.e / (math.e + 1), 1 / (math.e + 1)))
    torch.testing.assert_close(fused, expected)


def test_flow_points_to_where_a_pixel_was():
    flow = backward_flow(*panned_pair())
    assert flow.flatten(2).median(2).values[0].tolist() == pytest.approx([-8, -4], abs=0.3)


@pytest.mark.parametrize("shape", [(16, 16), (16, 1440), (800, 17)])
def test_a_blank_sliver_of_a_frame_has_no_flow(shape):
    images = torch.zeros(1, 3, *shape, dtype=torch.uint8)
    assert backward_flow(images, images).equal(torch.zeros(1, 2, *shape))


def test_a_feature_is_carried_to_where_its_pixels_went():
    images, previous = panned_pair()
    before = torch.zeros(1, 1, 24, 32)
    before[0, 0, 10, 15] = 1
    (fused,) = PixelWisePropagation([4])(
        FrameFeatures(images, [torch.zeros_like(before)]), FrameFeatures(previous, [before])
    )
    assert divmod(fused.argmax().item(), 32) == (11, 17)
    assert fused.sum().item() == pytest.approx(1 / (1 + math.e), abs=0.02)


def test_wrong_strides_are_named():
    frame = FrameFeatures(panned_pair()[0], [torch.zeros(1, 1, 24, 32)])
    with pytest.raises(InputError, match="1 feature maps"):
        PixelWisePropagation()(frame, frame)
