_base_ = ["mmdet::detr/detr_r50_8xb2-150e_coco.py", "base.py"]
_base_.hipwa.model.detector = _base_.model  # take mmdet's detector,
_base_.merge(_base_.hipwa)  # and all the rest from us

model = dict(
    detector=dict(
        # DETR is slow to learn, so all but its classifier starts from COCO.
        init_cfg=dict(type="Pretrained", checkpoint="hf://facebook/detr-resnet-50"),
        backbone=dict(init_cfg=None),
        bbox_head=dict(num_classes=1),
    ),
    encoder=dict(in_channels=256, strides=(32,)),
    test_size=(1333, 800),
)
