import numpy as np
import pytest
import torch
from toy_scenes import one_hot_head

from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead
from hipwa_mmtrack.trackers.row_queue import RowQueue
from hipwa_mmtrack.trackers.token_window import TokenWindow

SIZES = [2, 3, 0, 1, 3, 3, 0, 0, 2, 3, 1, 2]  # tokens a frame; the k-th belongs to track k
WINDOW = 4


def stream(banded, of_odds, step):
    """Yields each frame that has tokens, with the clip's head, tokens, frames and owners."""
    torch.manual_seed(0)
    head = (
        GlobalAssociationHead(16, 2, banded=banded, mean_of_odds=of_odds)
        .eval()
        .requires_grad_(False)
    )
    for parameter in head.parameters():
        parameter += 0.2 * torch.randn_like(parameter)
    frames = torch.repeat_interleave(torch.tensor(SIZES))
    owners = torch.cat([torch.arange(size) for size in SIZES])
    tokens = torch.randn(len(frames), 16)
    window = TokenWindow(head, WINDOW, memory=0, step=step)
    window.start(3)
    for frame, size in enumerate(SIZES):
        window.advance()
        if size:
            yield frame, window.score(tokens[frames == frame]), head, tokens, frames, owners
            window.assign(np.arange(size))


@pytest.mark.parametrize(("banded", "step"), [(True, 1), (True, 2), (True, 3), (False, 2)])
@pytest.mark.parametrize("of_odds", [True, False])
def test_the_window_scores_as_the_head_does_on_a_clip(banded, of_odds, step):
    """Banded, that is the whole clip, which is longer than the window. Otherwise, the window."""
    compared = 0
    for frame, (logits, has_tokens), head, tokens, frames, owners in stream(banded, of_odds, step):
        in_window = (frames > frame - WINDOW) & (frames <= frame)
        clip = torch.ones_like(in_window) if banded else in_window
        whole = head(tokens[clip], frames[clip], WINDOW, step)[:, frames[clip] == frame]
        for track in range(3):
            own = ((owners == track) & in_window & (frames < frame))[clip]
            assert has_tokens[track] == own.any()
            if own.any():
                mean = whole[own].exp().mean(0).log() if of_odds else whole[own].mean(0)
                torch.testing.assert_close(logits[track], mean, atol=1e-4, rtol=0)
                compared += 1
    assert compared > 15


def test_with_a_step_a_token_is_encoded_from_every_other_frame_of_the_window():
    torch.manual_seed(0)
    head = GlobalAssociationHead(16, 2, banded=True).eval()
    tokens = torch.randn(6, 16, requires_grad=True)
    head(tokens, torch.arange(6), window=5, step=2)[5, 5].backward()
    assert tokens.grad.any(1).tolist() == [False, True, False, True, False, True]


def test_memory_keeps_the_mean_key_of_the_tokens_that_left_the_window():
    head = one_hot_head()
    window = TokenWindow(head, length=2, memory=3)
    window.start(1)
    for outfit in (0, 0, 0, 0, 0, 1):
        window.advance()
        window.score(torch.eye(8)[[outfit]])
        window.assign(np.array([0]))
    window.advance()
    # Five tokens of outfit 0 have left and count for three. One of outfit 1 is in the window.
    logits, _ = window.score(torch.eye(8)[:3])
    assert logits[0].tolist() == pytest.approx([16 * (c - 0.5) for c in (3 / 4, 1 / 4, 0)])


def test_a_queue_of_rows_agrees_with_a_list():
    rng, queue, expected = np.random.default_rng(0), RowQueue(), []
    for _ in range(200):
        new = torch.rand(rng.integers(5), 2)
        expected += new.tolist()
        assert queue.extend(new).tolist() == expected
        leaving = rng.integers(min(len(expected), 4) + 1)
        queue.drop(leaving)
        del expected[:leaving]
