"""mmdet 3.3's SSD cannot predict: it looks into a `loss_cls` that its head never has."""

from mmdet.models.dense_heads import SSDHead

SSDHead.loss_cls = None
