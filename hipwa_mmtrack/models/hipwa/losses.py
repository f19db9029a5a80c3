"""Equations 1, 3 and 4 of the HiPWA paper."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

UNASSOCIATED = -1
_MAX_LOGIT = 60.0  # its exponential, summed over a window, stays in single precision


def log_probabilities(logits: Tensor) -> Tensor:
    """Eq. 1: a softmax over one frame's detections and "absent", whose logit is 0.

    Args:
        logits: (..., N) scores of a trajectory for each detection.

    Returns:
        (..., N + 1), with "absent" last.
    """
    return F.pad(logits, (0, 1)).log_softmax(-1)


def mean_score(logits: Tensor, average: Callable[[Tensor], Tensor], of_odds: bool) -> Tensor:
    """Each trajectory's logit for each detection, from those of its tokens.

    Args:
        logits: (K, N) of tokens for detections.
        average: Takes (K, N) values to their (M, N) means over each trajectory's tokens.
        of_odds: Average the exponentials, as attention does, and not the logits themselves.
    """
    if not of_odds:
        return average(logits)
    # On CPUs, torch hands `exp` to MKL, which takes twice as long on AMD's.
    odds = logits.clamp(max=_MAX_LOGIT).mul_(math.log2(math.e)).exp2_()
    return average(odds).clamp(min=math.exp(-_MAX_LOGIT)).log()


def association_loss(
    logits: Tensor, ids: Tensor, frames: Tensor, sees: Tensor, of_odds: bool = False
) -> Tensor:
    """Eq. 3, as a mean over the pairs of a trajectory and a frame.

    Args:
        logits: (N, N) the score of each token, as part of a trajectory, for each detection.
        ids: (N,) true identities, from 0. Each UNASSOCIATED token is a trajectory of its own,
            which is absent from every other frame.
        frames: (N,) the frame of each token.
        sees: (N, N) whether a token (row) counts when a detection (column) is scored. It depends
            only on their frames.
        of_odds: As for `mean_score`.
    """
    alone = -1 - torch.arange(len(ids), device=ids.device)
    _, trajectory = torch.where(ids == UNASSOCIATED, alone, ids).unique(return_inverse=True)
    members = F.one_hot(trajectory).T.float()  # (M, N)
    in_frame = F.one_hot(frames).T.bool()  # (T, N)

    token_counts = members @ sees.float()
    scores = mean_score(logits, lambda x: members @ (x * sees) / token_counts.clamp(min=1), of_odds)
    log_p = log_probabilities(scores[:, None].masked_fill(~in_frame, -torch.inf))  # (M, T, N + 1)

    is_target = members.bool()[:, None] & in_frame
    is_target = torch.cat([is_target, ~is_target.any(-1, keepdim=True)], dim=-1)
    # A trajectory has no score in a frame from which none of its tokens is seen.
    scored = ((token_counts > 0)[:, None] & in_frame).any(-1)
    return -log_p[is_target & scored[..., None]].sum() / scored.sum().clamp(min=1)


def feature_loss(bodies: Tensor, parts: Tensor, backgrounds: Tensor, margin: float) -> Tensor:
    """Eq. 4, on unit vectors, as a mean over the boxes.

    Args:
        bodies: (N, D) b = f(B).
        parts: (N, P, D) Att(f(P), b).
        backgrounds: (N, D) Att(b, f(U_bg)).
    """
    bodies, parts, backgrounds = (
        F.normalize(x.float(), dim=-1) for x in (bodies, parts, backgrounds)
    )
    near = (parts - bodies[:, None]).square().sum(-1).amin(1)
    far = (backgrounds - bodies).square().sum(-1)
    return F.relu(near - far + margin).sum() / max(len(bodies), 1)
