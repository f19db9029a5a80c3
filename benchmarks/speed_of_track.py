"""`hipwa track` on 1080p video, against the loop that one would write with mmdet alone.

Each runs in a fresh process. The slow imports are inside the functions, so that each process
pays for its own start-up.
"""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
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


class Run(NamedTuple):
    """When each frame was written, and the seconds of each stage after the warm-up."""

    written: list[float]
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

    def time_loop(loop: Callable[..., Run]) -> tuple[float, float, dict[str, float]]:
        """The seconds to the first frame's result, of a frame, and of a frame's stages."""
        launched = time.monotonic()
        written, totals = in_fresh_process(loop, video, device, warm_up)
        count = len(written) - warm_up
        stages = {stage: total / count for stage, total in totals.items()}
        return written[0] - launched, (written[-1] - written[warm_up - 1]) / count, stages

    with TemporaryDirectory() as scratch:
        video = Path(scratch, "video.mp4")
        (source,) = open_sources(data / _SEQUENCE)
        with VideoWriter(video, source.frame_rate) as writer:
            for frame in islice(source.frames(), warm_up + length):
                assert frame.image is not None
                writer.write(frame.image, frame.timestamp)

        start_up, ours, stages = time_loop(loop or _our_loop)
        row.stages = stages | {"the rest": ours - sum(stages.values()), "in all": ours}
        row.stages["decoding, in its own thread"] = _decoding_seconds(video)
        if absence := PEERS["mmdet-bytetrack"].absence:
            row.note = f"not measured: {absence}"
            return row
        their_start_up, theirs, _ = time_loop(_stock_loop)
    row.seconds = ours, theirs
    row.note = f"start-up {start_up:.1f} s, against {their_start_up:.1f} s"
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
