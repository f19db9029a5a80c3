"""Pixel-wise prediction: a class, a centre heat map and a size map for each query."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from mmdet.models import layers  # by module: MMTracking's mmdet lacks some, and must import us
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData
from torch import Tensor, nn
from torch.nn import functional

from hipwa_mmtrack.models.p3aformer.centre_maps import gaussian_targets, locate, peak_cells
from hipwa_mmtrack.models.p3aformer.losses import PixelWiseLoss
from hipwa_mmtrack.models.p3aformer.object_decoder import ObjectDecoder

_HEAT_PRIOR = -3.0  # nearly all of a map is background
_SIZE_PRIOR = 64.0  # pixels
_MAX_LOG_SIZE = 5.0


def standardised(maps: Tensor) -> Tensor:
    """Bring each (..., C, H, W) map to unit variance. An FPN's scale would saturate the heat."""
    return functional.layer_norm(maps.float(), maps.shape[-3:])


@MODELS.register_module()
class PixelWiseHead(nn.Module):
    """The `bbox_head` of a single-stage detector, on any pyramid of at least two levels.

    The finest level is the pixel map, and the object decoder attends to the others.

    Args:
        embed_dims: The channels of the pyramid.
        num_queries: The most objects in a frame. With 0, the caller brings the queries.
        stride: The stride of the finest level.
        decoder: The arguments of `ObjectDecoder`.
        loss: The arguments of `PixelWiseLoss`.
        train_cfg: Unused. mmdet's detectors pass it.
        test_cfg: Its `score_thr` is the score above which a query is reported.
    """

    def __init__(
        self,
        num_classes: int = 1,
        embed_dims: int = 256,
        num_queries: int = 300,
        stride: int = 4,
        decoder: Mapping[str, Any] | None = None,
        loss: Mapping[str, Any] | None = None,
        train_cfg: None = None,
        test_cfg: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.stride, self.min_score = stride, (test_cfg or {}).get("score_thr", 0.05)
        self.queries = nn.Parameter(torch.randn(num_queries, embed_dims)) if num_queries else None
        self.decoder = ObjectDecoder(embed_dims, **(decoder or {}))
        self.classifier = nn.Linear(embed_dims, num_classes + 1)
        self.centre_embedding = layers.MLP(embed_dims, embed_dims, embed_dims, 3)
        self.size_embedding = layers.MLP(embed_dims, embed_dims, 2 * embed_dims, 3)
        self.criterion = PixelWiseLoss(**(loss or {}))

    def loss(
        self,
        pyramid: Sequence[Tensor],
        samples: Sequence[DetDataSample],
        queries: Sequence[Tensor] | None = None,
    ) -> dict[str, Tensor]:
        """The losses of every stage of the decoder, summed over stages and averaged over images."""
        terms = []
        for index, sample in enumerate(samples):
            pixels, stages = self._decode(pyramid, index, queries)
            truth = sample.gt_instances
            with torch.autocast(pixels.device.type, enabled=False):
                targets = gaussian_targets(truth.bboxes, pixels.shape[1:], self.stride)
                terms += [self._stage_loss(stage, pixels, truth, targets) for stage in stages]
        totals = torch.stack(terms).sum(0) / len(samples)
        return dict(zip(("loss_class", "loss_centre", "loss_size"), totals, strict=True))

    def predict(
        self,
        pyramid: Sequence[Tensor],
        samples: Sequence[DetDataSample],
        rescale: bool = False,
        queries: Sequence[Tensor] | None = None,
    ) -> list[InstanceData]:
        """For each image, `bboxes`, `scores`, `labels` and the patches `heat_maps`."""
        results = []
        for index, sample in enumerate(samples):
            pixels, stages = self._decode(pyramid, index, queries)
            scores, labels = self.classifier(stages[-1]).softmax(1)[:, :-1].max(1)
            kept = scores > self.min_score
            objects = stages[-1][kept]
            logits = self.heat_logits(objects, pixels)
            log_sizes = self.log_sizes(objects, pixels, peak_cells(logits))
            sizes = _SIZE_PRIOR * log_sizes.clamp(max=_MAX_LOG_SIZE).exp()
            boxes, patches = locate(logits.sigmoid(), sizes, self.stride)
            if rescale:
                boxes = boxes / boxes.new_tensor(sample.scale_factor).repeat(2)
            found = dict(bboxes=boxes, scores=scores[kept], labels=labels[kept], heat_maps=patches)
            results.append(InstanceData(**found))
        return results

    def heat_logits(self, queries: Tensor, pixels: Tensor) -> Tensor:
        """(N, H, W), from (N, C) queries and a (C, H, W) pixel map."""
        logits = self.centre_embedding(queries) @ pixels.flatten(1) + _HEAT_PRIOR
        return logits.unflatten(1, pixels.shape[1:])

    def log_sizes(self, queries: Tensor, pixels: Tensor, cells: Tensor) -> Tensor:
        """Read each query's size map at (..., N) cells alone: (..., N, 2) log(size / prior)."""
        embeddings = self.size_embedding(queries).unflatten(1, (2, -1))
        return (embeddings * pixels.flatten(1).T[cells][..., None, :]).mean(-1)

    def _decode(
        self, pyramid: Sequence[Tensor], index: int, queries: Sequence[Tensor] | None
    ) -> tuple[Tensor, list[Tensor]]:
        """One image's pixel map and its queries at each stage, in single precision."""
        pixels, *levels = (standardised(level[index]) for level in pyramid)
        # Without its position, a pixel could not tell a query's object from a look-alike.
        pixels = pixels + self.decoder.position_of(pixels)
        first = self.queries if queries is None else queries[index]
        stages = self.decoder(first, pixels, levels[::-1], self.heat_logits)
        return pixels, [stage.float() for stage in stages]

    def _stage_loss(
        self, queries: Tensor, pixels: Tensor, truth: InstanceData, targets: Tensor
    ) -> Tensor:
        classes = self.classifier(queries)
        with torch.no_grad():
            heat = self.heat_logits(queries, pixels)
            rows, objects = self.criterion.match(classes, heat, truth.labels, targets)
        truth, targets = truth[objects], targets[objects]
        # Prediction reads the size at the map's own peak, which may lie beside the true centre.
        cells = torch.stack([peak_cells(targets), peak_cells(heat)[rows]])
        true_sizes = (truth.bboxes[:, 2:] - truth.bboxes[:, :2]).clamp(min=1) / _SIZE_PRIOR
        criterion, matched = self.criterion, queries[rows]
        return torch.stack(
            [
                criterion.class_loss(classes, rows, truth.labels),
                criterion.centre_loss(self.heat_logits(matched, pixels), targets),
                criterion.size_loss(self.log_sizes(matched, pixels, cells), true_sizes.log()),
            ]
        )
