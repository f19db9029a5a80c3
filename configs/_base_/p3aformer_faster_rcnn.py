# mmdet's Faster R-CNN, for one class and for boxes that may leave the image, as `faster_rcnn`.
_base_ = "mmdet::_base_/models/faster-rcnn_r50_fpn.py"

_base_.model.merge(
    dict(
        backbone=dict(init_cfg=dict(checkpoint="hf://timm/resnet50.a1_in1k")),
        rpn_head=dict(bbox_coder=dict(clip_border=False)),
        roi_head=dict(bbox_head=dict(num_classes=1, bbox_coder=dict(clip_border=False))),
        test_cfg=dict(rcnn=dict(max_per_img=300)),
    )
)
faster_rcnn = _base_.pop("model")
