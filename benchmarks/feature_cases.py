"""Each feature through each interface, as the command that a user would run."""

from typing import NamedTuple


class Case(NamedTuple):
    """A shell command. It is run on a scene `$SCENE`, in the folder `$SCENES`, of `$COUNT` frames.

    Attributes:
        short: The frames, steps or clips of the short run. The long run has ten times as many.
        crowds: Whether its work depends on the scene's people, so that a larger crowd is timed.
        random_weights: A config whose model or detector is saved, untrained, as `$WEIGHTS`.
    """

    title: str
    command: str
    short: int
    unit: str = "frame"
    has_frames: bool = True
    crowds: bool = True
    random_weights: str | None = None


_TRACK = "hipwa track $SCENE --out $OUT"
_TWO = "hipwa track $SCENE $SCENE --out $OUT --no-video"
_GIVEN = "--detections det/det.txt"
_TEST_DATA = (
    "--work-dir $OUT --cfg-options test_dataloader.dataset.data_root=$SCENES "
    "'test_dataloader.dataset.include=*' test_dataloader.dataset.half=None"
)
_PROGRAM = "python benchmarks/feature_programs.py"


def _boxes(title: str, command: str, count: int = 400) -> Case:
    return Case(f"boxes, {title}", command, count, has_frames=False)


def _detecting(title: str, command: str, count: int = 10, weights: str | None = None) -> Case:
    return Case(title, command, count, crowds=False, random_weights=weights)


def _swapped(title: str, config: str, count: int) -> Case:
    command = f"{_TRACK} --no-video --detector {config} --detector-checkpoint $WEIGHTS"
    return _detecting(f"`--detector`, {title}", command, count, config)


CASES = {
    "track": _detecting("shipped model, `hipwa track --no-video`", f"{_TRACK} --no-video"),
    "two-in-turn": _detecting("the same on two sources, `--jobs 1`", f"{_TWO} --jobs 1"),
    "two-at-once": _detecting("the same on two sources, `--jobs 2`", f"{_TWO} --jobs 2"),
    "track-video": _detecting("shipped model, `hipwa track`", _TRACK),
    "track-api": _detecting("shipped model, `track_video`", f"{_PROGRAM} track_video"),
    "track-tools": _detecting(
        "shipped model, `tools/test.py`", f"python tools/test.py hipwa_default {_TEST_DATA}"
    ),
    "track-mmdet": _detecting("shipped model, mmdet's `inference_mot`", f"{_PROGRAM} mmdet"),
    "given": Case("given boxes and frames, `--no-video`", f"{_TRACK} {_GIVEN} --no-video", 30),
    "drawing": Case("the same, drawn and encoded", f"{_TRACK} {_GIVEN}", 30),
    "regions": Case("the same with `--show-regions`", f"{_TRACK} {_GIVEN} --show-regions", 30),
    "boxes": _boxes("`hipwa track`", f"{_TRACK} {_GIVEN}"),
    "interpolate": _boxes("`hipwa track --interpolate`", f"{_TRACK} {_GIVEN} --interpolate"),
    "boxes-tools": _boxes(
        "`tools/test.py`, with scoring", f"python tools/test.py hipwa_default {_GIVEN} {_TEST_DATA}"
    ),
    "boxes-mmdet": _boxes("as mmdet's `tracker`", f"{_PROGRAM} mmdet_tracker"),
    "pixelwise": _boxes(
        "`PixelWiseTracker`, `hipwa track`", f"{_TRACK} {_GIVEN} --config pixelwise_tracker"
    ),
    "pixelwise-api": _boxes("`PixelWiseTracker`, `Tracker`", f"{_PROGRAM} pixelwise"),
    "eval": _boxes("`hipwa eval`", "hipwa eval $SCENE $SCENE/perfect.txt"),
    "report": _boxes(
        "`hipwa eval --report`", "hipwa eval $SCENE $SCENE/perfect.txt --report $OUT/report.html"
    ),
    "yolox": _swapped("YOLOX-s", "mmdet::yolox/yolox_s_8xb8-300e_coco.py", 10),
    "rtmdet": _swapped("RTMDet-s", "mmdet::rtmdet/rtmdet_s_8xb32-300e_coco.py", 10),
    "faster-rcnn": _swapped(
        "Faster R-CNN", "mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py", count=2
    ),
    "detr": _detecting("`--detector detr`", f"{_TRACK} --no-video --detector detr", count=2),
    "p3aformer": _detecting(
        "P3AFormer, `hipwa track`",
        f"{_TRACK} --no-video --config p3aformer_mot17 --checkpoint $WEIGHTS",
        count=2,
        weights="p3aformer_mot17",
    ),
    "loading": Case("loading `hipwa_mot17`'s clips, one worker", f"{_PROGRAM} clips", 10, "clip"),
    "finetune": Case(
        "`hipwa train hipwa_finetune`",
        "SEQUENCES=$SCENES hipwa train hipwa_finetune --work-dir $OUT "
        "--cfg-options train_cfg.max_iters=$COUNT param_scheduler=None",
        10,
        "step",
    ),
}
