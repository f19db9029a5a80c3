# Pixel-wise association behind the shipped detector or `--detections`, with heat maps rendered
# from the boxes. It needs no P3AFormer weights.
_base_ = ["_base_/runtime.py", "_base_/shipped_detector.py", "_base_/testing.py"]

model = dict(
    type="P3AFormer",
    detector=dict(weights="shipped://detector"),
    # For YOLOX's scores, chosen on MOT17's first halves.
    tracker=dict(type="PixelWiseTracker", match_threshold=0.8, birth_score=0.75, min_score=0.55),
)

val_dataloader = test_dataloader = dict(
    dataset=dict(data_root="data/MOT17/train", include="*-FRCNN", half="val")
)
