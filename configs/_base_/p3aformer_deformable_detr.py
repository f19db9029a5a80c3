# mmdet's Deformable DETR for one class, as `deformable_detr`.
_base_ = "mmdet::deformable_detr/deformable-detr_r50_16xb2-50e_coco.py"

_base_.model.merge(
    dict(
        backbone=dict(init_cfg=dict(checkpoint="hf://timm/resnet50.a1_in1k")),
        bbox_head=dict(num_classes=1),
        test_cfg=dict(max_per_img=300),
    )
)
deformable_detr = _base_.model

# Take the detector alone, and leave COCO's data and schedule.
_base_.clear()
