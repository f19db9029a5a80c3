"""The transformer that scores detections against the tokens of a window."""

import math
from collections.abc import Sequence

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from hipwa_mmtrack.models.hipwa.losses import association_loss


class AttentionLayer(nn.Module):
    """A pre-norm transformer layer whose keys and values are made apart, so they can be cached."""

    def __init__(self, embed_dims: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.query = nn.Sequential(nn.LayerNorm(embed_dims), nn.Linear(embed_dims, embed_dims))
        self.key_value = nn.Sequential(
            nn.LayerNorm(embed_dims), nn.Linear(embed_dims, 2 * embed_dims)
        )
        self.output = nn.Linear(embed_dims, embed_dims)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(embed_dims),
            nn.Linear(embed_dims, embed_dims),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(embed_dims, embed_dims),
        )

    def forward(self, tokens: Tensor, keys_values: Tensor, mask: Tensor | None = None) -> Tensor:
        """Let (N, D) tokens attend to (K, 2D) from `key_value`, where an (N, K) mask allows."""
        queries = self._by_head(self.query(tokens))
        keys, values = (self._by_head(each) for each in keys_values.chunk(2, dim=1))
        attended = F.scaled_dot_product_attention(queries, keys, values, mask)
        tokens = tokens + self.output(attended[0].transpose(0, 1).flatten(1))
        return tokens + self.feed_forward(tokens)

    def _by_head(self, x: Tensor) -> Tensor:
        return x.unflatten(1, (self.num_heads, -1)).transpose(0, 1)[None]


@MODELS.register_module()
class GlobalAssociationHead(nn.Module):
    """One encoder and one decoder layer, with no positional encoding (section 3.1 of the paper).

    The encoder turns tokens into keys, and the decoder turns a frame's tokens into queries. A
    trajectory's score for a detection is a mean over its keys.

    Args:
        embed_dims: The size D of a token.
        banded: Whether a token sees only its own frame and the window before it. Its encoding
            then never changes, and a tracker computes it once.
        mean_of_odds: Whether that mean is of the scores' exponentials. The tokens most like the
            detection then count most, so a track is followed while something slides over it.
    """

    def __init__(
        self,
        embed_dims: int = 1024,
        num_heads: int = 8,
        dropout: float = 0.1,
        banded: bool = False,
        mean_of_odds: bool = False,
    ) -> None:
        super().__init__()
        self.embed_dims, self.banded, self.mean_of_odds = embed_dims, banded, mean_of_odds
        self.encoder = AttentionLayer(embed_dims, num_heads, dropout)
        self.decoder = AttentionLayer(embed_dims, num_heads, dropout)
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(16.0)))
        # The cosine at which a detection is as likely as "absent".
        self.even_cosine = nn.Parameter(torch.tensor(0.5))

    def forward(self, tokens: Tensor, frames: Tensor, window: int, step: int = 1) -> Tensor:
        """Score a whole clip.

        Args:
            tokens: (N, D).
            frames: (N,) the frame of each token.
            window: The width of the band, in frames, with a token's own.
            step: Within the band, a token sees only the frames a multiple of this before its own.

        Returns:
            (N, N) logits of each token as a key (row) for each as a detection (column).
        """
        mask = _band(frames, window, step) if self.banded else None
        encoded = self.encoder(tokens, self.encoder.key_value(tokens), mask)
        decoded = self.decoder(tokens, self.decoder.key_value(encoded), mask)
        return self.score([self.keys(encoded)], decoded)

    @staticmethod
    def keys(encoded: Tensor) -> Tensor:
        return F.normalize(encoded.float(), dim=1)

    def score(self, keys: Sequence[Tensor], decoded: Tensor) -> Tensor:
        """The (K, N) logits of K keys, which come in pieces, for (N, D) decoded tokens."""
        with torch.autocast(decoded.device.type, enabled=False):
            sharpness = self.log_sharpness.exp()
            queries = (F.normalize(decoded.float(), dim=1) * sharpness).T
            return torch.cat([each @ queries for each in keys]).sub_(self.even_cosine * sharpness)

    def loss(self, tokens: Tensor, ids: Tensor, frames: Tensor, window: int) -> Tensor:
        """Eq. 3 over a clip of N > 0 tokens with true identities `ids`."""
        logits = self(tokens, frames, window)
        sees = frames[:, None] != frames
        if self.banded:
            sees &= _band(frames, window).T
        with torch.autocast(tokens.device.type, enabled=False):
            return association_loss(logits, ids, frames, sees, self.mean_of_odds)


def _band(frames: Tensor, window: int, step: int = 1) -> Tensor:
    """(N, N): whether a token (row) sees another (column)."""
    age = frames[:, None] - frames
    return (age >= 0) & (age < window) & (age % step == 0)
