# The shipped box estimator: the motion term's episodes, tracked with the default settings.
_base_ = "../_base_/shipped_episodes.py"

model = dict(
    type="EstimatorLearner",
    motion=dict(type="MotionTerm", weights="shipped://motion"),
    estimator=dict(type="BoxEstimator"),
)

_first_halves = dict(type="BoxVideos", half="train")
_mot17 = dict(_first_halves, data_root="data/boxes/MOT17/train")
# A small detector's boxes, from `hipwa track --save-detections`: see the model card.
_ours = dict(_first_halves, detections="work_dirs/first_halves/detections")
train_dataloader = dict(
    dataset=dict(
        length=120,
        fresh=0.25,
        sources=dict(
            dance=dict(weight=24),
            mot17=dict(simulated=0.35, blinded=0.3, weight=34),
            sports=dict(weight=5),
            kitti=dict(weight=6),
            ours=dict(_ours, data_root="data/MOT17/train", weight=18),
            ours_6fps=dict(_ours, data_root="data/MOT17-6fps/train", strides=(1,), weight=7),
            # A detector that is far noisier than the real ones here.
            rough=dict(_mot17, noise=(0.03, 0.12), strides=(1, 2, 3, 4, 5), weight=16),
            # At a low frame rate, one frame's error says little about the next one's.
            slow=dict(
                _mot17, noise=(0.03, 0.14), persistence=(0, 0.4), strides=(3, 4, 5), weight=14
            ),
            # Boxes that are exact, or nearly so, should be left as they are. Unless they miss
            # hidden objects, they teach that whoever vanishes from exact boxes has left.
            exact=dict(
                _mot17,
                detections="gt/gt.txt",
                simulated=0.5,
                blinded=0.8,
                noise=(1e-4, 0.008),
                weight=10,
            ),
        ),
    ),
)

train_cfg = dict(max_iters=20_000)

del _first_halves, _mot17, _ours
