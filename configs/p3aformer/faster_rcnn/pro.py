# +Pro.: Faster R-CNN on a propagated pyramid.
_base_ = "vanilla.py"

model = dict(
    propagation=dict(_delete_=True, type="PixelWisePropagation", strides=(4, 8, 16, 32, 64))
)
