# KITTI's cars and pedestrians: the first halves train, and the second are scored. mmengine lets
# no two bases set the same key, so a child merges this in: `_base_.merge(_base_.pop("kitti"))`.
_root = "data/KITTI/training"
_size = (1280, 384)
_testing = dict(dataset=dict(data_root=_root, half="val"))
_metric = dict(classes=[(1,), (4,)], ignored=(2, 5, 9))  # see KITTI_CLASSES
kitti = dict(
    model=dict(
        detector=dict(bbox_head=dict(num_classes=2)),
        class_names=("Car", "Pedestrian"),
        test_size=_size,
    ),
    train_dataloader=dict(
        dataset=dict(
            sources=dict(
                kitti=dict(
                    type="LabelledVideos",
                    data_root=_root,
                    half="train",
                    # The metric forgives boxes on vans and sitting people: they are no background.
                    classes=[(1, 2), (4, 5)],
                    max_stride=2,
                )
            ),
            size=_size,
            view=dict(scale=(0.7, 1.4)),
        )
    ),
    val_dataloader=_testing,
    test_dataloader=_testing,
    val_evaluator=_metric,
    test_evaluator=_metric,
)

del _root, _size, _testing, _metric
