# P3AFormer's networks and tracker: ResNet-50, Mask2Former's pixel decoder and 300 queries.
model = dict(
    type="P3AFormer",
    detector=dict(
        type="SingleStageDetector",
        data_preprocessor=dict(
            type="DetDataPreprocessor",
            mean=[123.675, 116.28, 103.53],
            std=[58.395, 57.12, 57.375],
            bgr_to_rgb=True,
            pad_size_divisor=32,
        ),
        backbone=dict(
            type="ResNet",
            depth=50,
            frozen_stages=1,
            init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet50.a1_in1k"),
        ),
        neck=dict(
            type="PixelDecoderNeck",
            encoder=dict(
                num_layers=6,
                layer_cfg=dict(
                    self_attn_cfg=dict(embed_dims=256, num_levels=3, dropout=0.0),
                    ffn_cfg=dict(embed_dims=256, feedforward_channels=1024),
                ),
            ),
        ),
        bbox_head=dict(type="PixelWiseHead", num_classes=1, num_queries=300),
    ),
    propagation=dict(type="PixelWisePropagation"),
    tracker=dict(type="PixelWiseTracker", match_threshold=0.65, birth_score=0.8, lost_frames=30),
    test_size=(1440, 800),
)
