_base_ = ["mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py", "base.py"]
_base_.hipwa.model.detector = _base_.model  # take mmdet's detector,
_base_.merge(_base_.hipwa)  # and all the rest from us

model = dict(
    detector=dict(
        backbone=dict(init_cfg=dict(checkpoint="hf://timm/resnet50.a1_in1k")),
        roi_head=dict(bbox_head=dict(num_classes=1)),
        test_cfg=dict(rcnn=dict(max_per_img=500)),
    ),
    encoder=dict(in_channels=256, strides=(4, 8, 16, 32)),
    test_size=(1333, 800),
)
