_base_ = ["mmdet::yolox/yolox_s_8xb8-300e_coco.py", "base.py"]
_base_.hipwa.model.detector = _base_.model  # take mmdet's detector,
_base_.merge(_base_.hipwa)  # and all the rest from us

model = dict(
    detector=dict(
        data_preprocessor=dict(pad_value=114, batch_augments=None), bbox_head=dict(num_classes=1)
    ),
    encoder=dict(in_channels=128, strides=(8, 16, 32)),
    test_size=(1440, 800),
)
