# The shipped model, for MMTracking's `init_model` and `inference_mot`.
_base_ = "../hipwa_default.py"

default_scope = "mmtrack"

test_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="LoadImageFromFile"),  # `inference_mot` skips the first two steps
            dict(type="LoadTrackAnnotations"),
            dict(type="mmtrack.PackTrackInputs", pack_single_img=True),
        ]
    )
)
