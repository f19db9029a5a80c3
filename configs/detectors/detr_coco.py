# What `--detector detr` means: a detector alone, trained on COCO's 80 classes by its authors.
_base_ = "mmdet::detr/detr_r50_8xb2-150e_coco.py"

model = dict(weights="hf://facebook/detr-resnet-50")
# DETR gives real objects scores near 1, and shadows and second boxes anything below.
tracker_scores = dict(min_score=0.7, birth_score=0.95, confirm_score=0.98)
