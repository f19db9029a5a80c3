# The paper's detector: ResNet-50, BiFPN and CenterNet.
_base_ = "centernet.py"

model = dict(
    detector=dict(
        neck=dict(
            _delete_=True, type="BiFPNNeck", in_channels=[256, 512, 1024, 2048], out_channels=256
        )
    ),
    test_size=(1560, 1560),
)
