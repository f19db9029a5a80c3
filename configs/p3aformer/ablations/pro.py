# Pro.: Deformable DETR on propagated feature maps, and matching of boxes.
_base_ = "vanilla.py"

model = dict(propagation=dict(_delete_=True, type="PixelWisePropagation", strides=(8, 16, 32, 64)))
