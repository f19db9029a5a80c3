import math

import pytest
import torch

from hipwa_mmtrack.compat.cuda_only_ops import focal_loss_of_labels


def test_focal_loss_takes_labels_as_the_compiled_op_does():
    # At a probability of 1/2, a cell costs log(2) / 4, times 1/4 if it is positive and 3/4 if not.
    loss = focal_loss_of_labels(torch.zeros(2, 2), torch.tensor([1, 2]), None, reduction="none")
    assert (loss * 16 / math.log(2)).flatten().tolist() == pytest.approx([3, 1, 3, 3])
