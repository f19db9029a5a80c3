# mmdet's ResNet-50 CenterNet, for one class and for boxes that may leave the image.
_base_ = "mmdet::centernet/centernet-update_r50_fpn_8xb8-amp-lsj-200e_coco.py"

_base_.model.merge(
    dict(
        data_preprocessor=dict(batch_augments=None),
        backbone=dict(init_cfg=dict(checkpoint="hf://timm/resnet50.a1_in1k")),
        bbox_head=dict(
            type="TrackingCenterNetHead",
            num_classes=1,
            bbox_coder=dict(type="DistancePointBBoxCoder", clip_border=False),
        ),
        test_cfg=dict(nms=dict(iou_threshold=0.7), max_per_img=500),
    )
)
model = dict(type="HiPWA", detector=_base_.model)

# Take the detector alone, and leave COCO's data and schedule.
_base_.clear()
