_base_ = ["mmdet::detr/detr_r50_8xb2-150e_coco.py", "base.py"]
_base_.hipwa.model.detector = _base_.model  # take mmdet's detector,
_base_.merge(_base_.hipwa)  # and all the rest from us

model = dict(
    # DETR is slow to learn, so it starts from COCO, whose first class is people. `init_cfg` would
    # not do: mmdet's DETR draws its transformer at random after loading that.
    detector=dict(weights="hf://facebook/detr-resnet-50"),
    encoder=dict(in_channels=256, strides=(32,)),
    test_size=(1333, 800),
)
