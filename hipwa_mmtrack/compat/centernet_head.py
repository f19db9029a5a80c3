"""mmdet's CenterNetUpdateHead mislabels empty images, and boxes that leave the image."""

import torch
from mmdet.models.dense_heads import CenterNetUpdateHead
from mmengine.structures import InstanceData
from torch import Tensor, nn


class MendedCenterNetHead(CenterNetUpdateHead):
    """CenterNetUpdateHead with right targets, and outputs in single precision."""

    def init_weights(self) -> None:
        super().init_weights()
        # Box outputs are clamped at zero, where a side that starts negative gets no gradient.
        nn.init.constant_(self.conv_reg.bias, 4.0)

    def forward_single(self, x: Tensor, scale: nn.Module, stride: int) -> tuple[Tensor, Tensor]:
        logits, sides = super().forward_single(x, scale, stride)
        return logits.float(), sides

    def _get_targets_single(
        self, gt_instances: InstanceData, points: Tensor, regress_ranges: Tensor, strides: Tensor
    ) -> tuple[Tensor, Tensor]:
        heat, sides = super()._get_targets_single(gt_instances, points, regress_ranges, strides)
        if len(gt_instances) == 0:  # mmdet fills this heat map with the background's class index
            heat = torch.zeros_like(heat, dtype=points.dtype)
        return heat, sides

    def _get_center3x3_region_index_targets(
        self, batch_gt_instances: list[InstanceData], shapes_per_level: Tensor
    ) -> tuple[Tensor, ...]:
        labels, on_level, cells, sides, on_map = super()._get_center3x3_region_index_targets(
            batch_gt_instances, shapes_per_level
        )
        # mmdet makes each centre positive even when it is off the map, where its index is 0.
        centre = on_map.shape[-1] // 2
        return labels, on_level & on_map[..., centre], cells, sides, on_map
