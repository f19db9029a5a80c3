"""Mask2Former's pixel decoder as a detector's neck."""

from collections.abc import Sequence

from mmdet.models.layers import MSDeformAttnPixelDecoder
from mmdet.registry import MODELS
from torch import Tensor


@MODELS.register_module()
class PixelDecoderNeck(MSDeformAttnPixelDecoder):
    """Gives one pyramid, finest first: the pixel map at stride 4, then strides 8, 16 and 32."""

    def forward(self, feats: Sequence[Tensor]) -> tuple[Tensor, ...]:
        pixel_map, coarsest_first = super().forward(feats)
        return (pixel_map, *reversed(coarsest_first))
