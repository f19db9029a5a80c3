_base_ = ["mmdet::rtmdet/rtmdet_s_8xb32-300e_coco.py", "base.py"]
_base_.hipwa.model.detector = _base_.model  # take mmdet's detector,
_base_.merge(_base_.hipwa)  # and all the rest from us

model = dict(
    # mmdet pads for this one in the data pipeline, which we do not take.
    detector=dict(data_preprocessor=dict(pad_size_divisor=32), bbox_head=dict(num_classes=1)),
    encoder=dict(in_channels=128, strides=(8, 16, 32)),
    test_size=(1440, 800),
)
optim_wrapper = dict(paramwise_cfg=dict(bypass_duplicate=True))  # its head shares convolutions
