import pytest
import torch
from torch.nn import functional as F

import hipwa_mmtrack  # noqa: F401
from hipwa_mmtrack.models.hipwa.appearance_losses import union_without_body
from hipwa_mmtrack.models.hipwa.regions import (
    PyramidPool,
    background_cells,
    split_parts,
    union_boxes,
)

# The first overlaps the second, which overlaps the third. The fourth only touches the third.
CHAIN = torch.tensor([[0.0, 0, 10, 10], [8, 2, 20, 14], [18, 4, 30, 9], [30, 0, 40, 10]])
ONE_FRAME = torch.zeros(4)


def coordinate_maps(stride, cells=64):
    """A map whose two channels hold the x and y, in pixels, of each cell's centre."""
    centres = (torch.arange(cells) + 0.5) * stride
    return torch.stack(torch.meshgrid(centres, centres, indexing="xy"))[None]


def test_a_union_takes_one_hop():
    unions = union_boxes(CHAIN, ONE_FRAME, torch.ones(4, dtype=bool))
    assert unions.tolist() == [[0, 0, 20, 14], [0, 0, 30, 14], [8, 2, 30, 14], [30, 0, 40, 10]]


def test_a_weak_detection_has_a_union_but_widens_none():
    unions = union_boxes(CHAIN, ONE_FRAME, torch.tensor([True, False, True, True]))
    assert unions.tolist() == [[0, 0, 10, 10], [0, 0, 30, 14], [18, 4, 30, 9], [30, 0, 40, 10]]


def test_boxes_of_other_frames_are_no_neighbours():
    assert torch.equal(union_boxes(CHAIN, torch.arange(4), torch.ones(4, dtype=bool)), CHAIN)


def test_no_boxes_have_no_unions():
    assert union_boxes(CHAIN[:0], ONE_FRAME[:0], ONE_FRAME[:0] > 0).shape == (0, 4)


def test_parts_are_the_quarters_of_the_body_in_reading_order():
    box = torch.tensor([[40.0, 80, 120, 240]])
    pooled = PyramidPool((2, 2), [8])([coordinate_maps(8)], box, torch.zeros(1))
    centres = split_parts(pooled, (2, 2)).flatten(2)[0]
    assert centres.tolist() == [[60, 120], [100, 120], [60, 200], [100, 200]]


def test_cutting_one_large_pool_equals_pooling_each_part():
    maps = [torch.rand(1, 3, 32, 32, generator=torch.Generator().manual_seed(0))]
    whole = PyramidPool((6, 4), [4])(maps, torch.tensor([[8.0, 4, 72, 100]]), torch.zeros(1))
    quarters = torch.tensor(
        [[8.0, 4, 40, 52], [40, 4, 72, 52], [8, 52, 40, 100], [40, 52, 72, 100]]
    )
    each = PyramidPool((3, 2), [4])(maps, quarters, torch.zeros(4))
    torch.testing.assert_close(split_parts(whole, (2, 2))[0], each)
    body = PyramidPool((3, 2), [4])(maps, torch.tensor([[8.0, 4, 72, 100]]), torch.zeros(1))
    torch.testing.assert_close(F.avg_pool2d(whole, 2), body)


@pytest.mark.parametrize(("side", "level"), [(20, 0), (110, 0), (120, 1), (230, 2), (500, 2)])
def test_a_box_is_pooled_from_its_own_frame_and_the_level_that_suits_it(side, level):
    maps = [torch.tensor([0.0, 10 + k]).view(2, 1, 1, 1).expand(2, 1, 80, 80) for k in range(3)]
    pool = PyramidPool((1, 1), [8, 16, 32])
    pooled = pool(maps, torch.tensor([[8.0, 8, 8 + side, 8 + side]]), torch.ones(1))
    assert pooled.item() == pytest.approx(10 + level)


def test_background_cells_are_those_outside_the_box():
    cells = background_cells(
        torch.tensor([[0.0, 10, 20, 20]]), torch.tensor([[0.0, 0, 30, 20]]), (2, 3)
    )
    assert cells[0, 0].tolist() == [[True, True, True], [False, False, True]]


def test_the_pixel_background_is_the_union_with_the_body_zeroed():
    image = torch.full((3, 50, 50), 7, dtype=torch.uint8)
    box, union = torch.tensor([10.0, 10, 12, 13]), torch.tensor([10.0, 10, 14, 13])
    crop, union_in_crop = union_without_body(image, box, union)
    assert union_in_crop.tolist() == [0, 0, 4, 3]
    assert crop[0, :3, :4].tolist() == [[0, 0, 7, 7]] * 3
    assert crop.sum() == 3 * 6 * 7
    assert (image == 7).all()
