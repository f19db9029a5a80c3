# The shipped detector's network: ResNet-18, with a slim neck and head.
_base_ = "centernet.py"

model = dict(
    detector=dict(
        backbone=dict(
            depth=18,
            frozen_stages=0,
            norm_eval=False,
            init_cfg=dict(checkpoint="hf://timm/resnet18.a1_in1k"),
        ),
        neck=dict(in_channels=[64, 128, 256, 512], out_channels=128),
        bbox_head=dict(in_channels=128, feat_channels=128, stacked_convs=2),
    ),
    test_size=(1088, 768),
)
