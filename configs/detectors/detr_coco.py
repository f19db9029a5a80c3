# What `--detector detr` means: a detector alone, trained on COCO's 80 classes by its authors.
_base_ = "mmdet::detr/detr_r50_8xb2-150e_coco.py"

model = dict(weights="hf://facebook/detr-resnet-50")
