# +Pro.+Pre.: each of 300 proposals gives a centre heat map and a size, in place of a box.
_base_ = "pro.py"

model = dict(
    detector=dict(
        roi_head=dict(
            type="PixelWiseRoIHead",
            bbox_head=dict(_delete_=True, num_classes=1, decoder=dict(num_layers=4)),
        ),
        train_cfg=dict(rpn_proposal=dict(max_per_img=300)),
        test_cfg=dict(rpn=dict(max_per_img=300)),
    )
)
