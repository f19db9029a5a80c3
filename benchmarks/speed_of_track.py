"""`hipwa track` on 1080p video, against the loop that one would write with mmdet alone.

Each runs in a fresh process. The slow imports are inside the functions, so that each process
pays for its own start-up.
"""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from comparison import Comparison
from probes import TRACK_STAGES, in_fresh_process, run_track_command, timing_stages

from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.io.sources import open_sources
from hipwa_mmtrack.io.video_writer import VideoWriter
from hipwa_mmtrack.tracks import Tracks

_SEQUENCE = "MOT17/train/MOT17-09-FRCNN"
_BASELINE = "the stock loop"
# The two loops take turns, which spreads any change in the machine's load over both.
_TURNS = 3


class Run(NamedTuple):
    """When each frame was written, and the seconds of each stage after the warm-up."""

    written: list[float]
    stages: dict[str, float]


class Timing(NamedTuple):
    """The seconds of a frame, to the first frame's result, and of a frame's stages."""

    seconds: float
    start_up: float
    stages: dict[str, float]


def on_cpu(data: Path, length: int) -> Iterator[Comparison]:
    import torch

    from hipwa_mmtrack.models.inference import fastest_dtype

    what = "`hipwa track`, 1080p, two cores"
    if fastest_dtype(torch.device("cpu")) == torch.bfloat16:
        yield _compare(Comparison(f"{what} with bf16", _BASELINE, 2), data, "cpu", length)
    row = Comparison(f"{what} in float32", _BASELINE, 1.3)
    yield _compare(row, data, "cpu", length, _our_loop_in_float32)


def on_gpu(data: Path, length: int) -> Iterator[Comparison]:
    import torch

    row = Comparison("`hipwa track`, 1080p, GPU", _BASELINE, 3, note="not measured: no GPU")
    yield _compare(row, data, "cuda", 4 * length) if torch.cuda.is_available() else row


def _compare(
    row: Comparison, data: Path, device: str, length: int, loop: Callable[..., Run] | None = None
) -> Comparison:
    from peers import PEERS

    warm_up = max(length // 6, 1)

    def time_loop(loop: Callable[..., Run]) -> Timing:
        launched = time.monotonic()
        written, totals = in_fresh_process(loop, video, device, warm_up)
        count = len(written) - warm_up
        stages = {stage: total / count for stage, total in totals.items()}
        return Timing((written[-1] - written[warm_up - 1]) / count, written[0] - launched, stages)

    with TemporaryDirectory() as scratch:
        video = Path(scratch, "video.mp4")
        (source,) = open_sources(data / _SEQUENCE)
        with VideoWriter(video, source.frame_rate) as writer:
            for frame in islice(source.frames(), warm_up + length):
                assert frame.image is not None
                writer.write(frame.image, frame.timestamp)

        absence = PEERS["mmdet-bytetrack"].absence
        loops = [loop or _our_loop] + ([] if absence else [_stock_loop])
        turns = [[time_loop(each) for each in loops] for _ in range(_TURNS)]
        decoding = _decoding_seconds(video)

    ours, *baseline = (median_low(timings) for timings in zip(*turns, strict=True))
    rest = ours.seconds - sum(ours.stages.values())
    row.stages = ours.stages | {"the rest": rest, "in all": ours.seconds}
    row.stages["decoding, in its own thread"] = decoding
    if absence:
        row.note = f"not measured: {absence}"
        return row
    row.seconds = ours.seconds, baseline[0].seconds
    ratios = ", ".join(f"{theirs.seconds / mine.seconds:.2f}x" for mine, theirs in turns)
    start_up = f"start-up {ours.start_up:.1f} s, against {baseline[0].start_up:.1f} s"
    row.note = f"the turns gave {ratios}; {start_up}"
    return row


def _our_loop(video: Path, device: str, warm_up: int) -> Run:
    written = []

    def after_frame(tracks: Tracks) -> None:
        written.append(time.monotonic())
        if len(written) == warm_up:
            totals.clear()

    arguments = [str(video), "--no-video", "--device", device, "--out", str(video.parent)]
    with timing_stages(TRACK_STAGES) as totals:
        run_track_command(arguments, after_frame)
    return Run(written, totals)


def _our_loop_in_float32(video: Path, device: str, warm_up: int) -> Run:
    """As on a CPU that has no bfloat16."""
    with patch("torch.cpu._is_avx512_bf16_supported", lambda: False):
        return _our_loop(video, device, warm_up)


def _stock_loop(video: Path, device: str, warm_up: int) -> Run:
    import mmcv
    from mmdet.apis import inference_detector
    from mmdet.registry import MODELS
    from mmengine.dataset import Compose
    from mmengine.registry import init_default_scope
    from peers import PEERS, MMDet

    import hipwa_mmtrack.plugin  # noqa: F401
    from hipwa_mmtrack import load_config
    from hipwa_mmtrack.models.parts import load_part

    init_default_scope("mmdet")
    model = load_config().model
    weights = model.detector.pop("weights")
    detector = MODELS.build(model.detector).to(device).eval()
    load_part(detector, "detector", weights)
    detector.cfg = None  # `inference_detector` reads it, and uses it only for want of a pipeline
    resize = dict(type="Resize", scale=model.test_size, keep_ratio=True)
    pipeline = Compose([dict(type="LoadImageFromNDArray"), resize, dict(type="PackDetInputs")])
    frames, tracker = mmcv.VideoReader(str(video)), PEERS["mmdet-bytetrack"]
    assert isinstance(tracker, MMDet)
    tracker.start(frames.fps, has_frames=True)

    written = []
    with ResultWriter(video.with_name("stock.txt")) as writer:
        for index, image in enumerate(frames):
            writer.write(index, tracker.track_sample(inference_detector(detector, image, pipeline)))
            written.append(time.monotonic())
    return Run(written, {})


def _decoding_seconds(video: Path) -> float:
    (source,) = open_sources(video)
    started = time.perf_counter()
    count = sum(1 for _ in source.frames())
    return (time.perf_counter() - started) / count
