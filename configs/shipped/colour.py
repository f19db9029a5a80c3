# The shipped colour term: the motion term's episodes, painted with the people of the first halves.
_base_ = "motion.py"

model = dict(
    type="ColourLearner",
    motion=dict(weights="shipped://motion"),
    colour=dict(type="ColourTerm"),
    tracker=dict(lost_seconds=4, colour_weight=1),
    label_length=60,
    prefer_older=True,
)

_wardrobes = dict(type="Wardrobes", half="train")
train_dataloader = dict(
    dataset=dict(
        type="PaintedEpisodes",
        length=250,
        fresh=0.1,
        sources=dict(dance=dict(weight=34), mot17=dict(weight=44), mot20=dict(weight=6)),
        wardrobes=dict(
            mot17=dict(_wardrobes, data_root="data/MOT17/train", weight=3),
            mot17_6fps=dict(_wardrobes, data_root="data/MOT17-6fps/train", weight=3),
            mot20=dict(_wardrobes, data_root="data/MOT20/train"),
        ),
    ),
)

train_cfg = dict(max_iters=8000)

del _wardrobes
