"""`hipwa track`."""

import argparse
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from hipwa_mmtrack.cli.allocator import keep_freed_memory
from hipwa_mmtrack.cli.config_arguments import add_cfg_options
from hipwa_mmtrack.cli.slots import Slot, plan_slots
from hipwa_mmtrack.cli.workers import share_jobs
from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.detection_files import find_detections, refuse_shared_detections
from hipwa_mmtrack.io.overwriting import refuse_to_replace_inputs, refuse_to_replace_others_files
from hipwa_mmtrack.io.results import DetectionWriter, ResultWriter
from hipwa_mmtrack.io.sequences import half_range
from hipwa_mmtrack.io.sources import Source, open_sources, unique_names
from hipwa_mmtrack.io.video_writer import VideoWriter
lazy from hipwa_mmtrack.api.building import build_model
lazy from hipwa_mmtrack.api.loop import TrackedFrame, track_source
lazy from hipwa_mmtrack.api.outputs import write_outputs
lazy from hipwa_mmtrack.models.tracking_model import TrackingModel


class Job(NamedTuple):
    source: Source
    detections: Path | None
    results: Path
    video: Path | None
    saved_detections: Path | None

    @property
    def outputs(self) -> list[Path]:
        return [path for path in (self.results, self.video, self.saved_detections) if path]


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("outputs"), metavar="DIR", help="default: outputs"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a video, an image folder, a sequence, a folder of sequences, a camera or a URL",
    )
    add_output_arguments(parser)
    parser.add_argument(
        "--detections",
        metavar="FILE",
        help="boxes in place of the detector; looked for in each sequence first, or a folder "
        "with <name>.txt for each source",
    )
    parser.add_argument(
        "--detector",
        metavar="CONFIG",
        help="a trained mmdet detector in place of the model's own; or detr, for COCO's classes",
    )
    parser.add_argument("--detector-checkpoint", metavar="FILE", help="that detector's weights")
    parser.add_argument("--classes", nargs="+", metavar="NAME", help="track only these classes")
    parser.add_argument("--half", choices=["train", "val"], help="track one half of each source")
    parser.add_argument(
        "--interpolate",
        action="store_true",
        help="fill gaps of up to a second in the result file, which is then not online",
    )
    parser.add_argument(
        "--save-detections",
        action="store_true",
        help="also write every detection to DIR/detections, for --detections to read another time",
    )
    parser.add_argument("--no-video", action="store_true", help="write only the result files")
    parser.add_argument(
        "--show-regions", action="store_true", help="draw each detection's parts, body and union"
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")
    parser.add_argument(
        "--jobs",
        type=int,
        metavar="N",
        help="how many sources to track at once (default: as many as keep the GPUs or cores busy)",
    )
    parser.add_argument("--config", help="a file or a packaged name (default: hipwa_default)")
    parser.add_argument("--checkpoint", help="weights that replace the parts that they hold")
    add_cfg_options(parser)


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it finishes the files too
    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {args.jobs}")
    failures: list[Exception] = []
    jobs = _plan(args, failures)
    if not jobs:
        return 1

    model = _build(args, args.device)  # first, so that a mistake in the config is reported once
    sources = [job.source for job in jobs]
    slots = plan_slots(sources, args.jobs, model, given_device=args.device)
    if len(slots) > 1:  # cameras first, and then the longest, so that all end at about one time
        jobs.sort(key=lambda job: (not job.source.live, -(job.source.length or 0)))
    here = partial(_work, args, slots[0], model)
    status = share_jobs(jobs, here, [partial(_work, args, slot, None) for slot in slots[1:]])
    return 1 if failures else status


def _build(args: argparse.Namespace, device: str | None) -> TrackingModel:
    return build_model(
        args.config,
        args.checkpoint,
        device,
        args.cfg_options,
        args.detections is not None,
        detector=args.detector,
        detector_checkpoint=args.detector_checkpoint,
        classes=args.classes,
    )


def _work(
    args: argparse.Namespace, slot: Slot, model: TrackingModel | None, jobs: Iterator[Job]
) -> int:
    """Track jobs in one process, which builds its own model unless it is given one."""
    failures: list[Exception] = []
    keep_freed_memory()
    with slot.entered():
        model = _build(args, slot.device) if model is None else model
        for job in jobs:
            try:
                _track(model, job, args, slot.number)
            except InputError as error:  # one bad source does not lose the others
                _report(error, failures)
    return 1 if failures else 0


def _plan(args: argparse.Namespace, failures: list[Exception]) -> list[Job]:
    """Open the sources and name their outputs. Nothing is written yet."""
    sources = []
    for spec in args.sources:
        try:
            sources += open_sources(spec)
        except InputError as error:
            _report(error, failures)
    jobs = []
    for source, name in zip(sources, unique_names(sources), strict=True):
        video = args.out / f"{name}.mp4" if source.has_images and not args.no_video else None
        saved = args.out / "detections" / f"{name}.txt" if args.save_detections else None
        try:
            detections = find_detections(source, args.detections)
            jobs.append(Job(source, detections, args.out / f"{name}.txt", video, saved))
        except InputError as error:
            _report(error, failures)

    files = [job.detections for job in jobs if job.detections is not None]
    if len({job.source.path for job in jobs}) > 1:
        refuse_shared_detections(files)
    outputs = [path for job in jobs for path in job.outputs]
    refuse_to_replace_inputs(outputs, [*files, *args.sources])
    refuse_to_replace_others_files(outputs)
    return jobs


def _track(model: TrackingModel, job: Job, args: argparse.Namespace, line: int) -> None:
    source = job.source
    total = len(half_range(source.length, args.half)) if source.length else None
    frames = track_source(model, source, job.detections, args.half, job.video is not None)
    interval = 0.1 if sys.stderr.isatty() else 10  # a log keeps every update
    progress = tqdm(
        frames, job.results.stem, total, mininterval=interval, unit="frame", position=line
    )
    tracked = _noting_silence(progress, source.name)
    with closing(frames), progress, ExitStack() as stack:
        if job.saved_detections:
            tracked = _saving(tracked, stack.enter_context(DetectionWriter(job.saved_detections)))
        video = VideoWriter(job.video, source.frame_rate) if job.video else None
        results = ResultWriter(job.results)
        write_outputs(
            tracked,
            results,
            video,
            model.class_names,
            args.show_regions,
            args.interpolate,
        )
    print("Wrote", " and ".join(map(str, job.outputs)))


def _saving(frames: Iterable[TrackedFrame], writer: DetectionWriter) -> Iterator[TrackedFrame]:
    for frame in frames:
        writer.write_detections(frame.index, frame.detections)
        yield frame


def _noting_silence(frames: Iterable[TrackedFrame], name: str) -> Iterator[TrackedFrame]:
    """Pass the frames on, and say why if there was never a track."""
    detections, best, tracked = 0, 0.0, False
    for frame in frames:
        if not (tracked := tracked or len(frame.tracks) > 0):
            detections += len(frame.detections)
            best = max(best, frame.detections[:, 4].max(initial=0))
        yield frame
    if not detections and not tracked:
        tqdm.write(f"{name}: nothing was tracked, since no frame had a detection.", sys.stderr)
    elif not tracked:
        tqdm.write(
            f"{name}: nothing was tracked, since the best of {detections} detections scores "
            f"{best:.2f}. If they are real, pass --cfg-options model.tracker.birth_score=X "
            "model.tracker.confirm_score=X with a lower X.",
            sys.stderr,
        )


def _report(error: Exception, failures: list[Exception]) -> None:
    print(f"hipwa: error: {error}", file=sys.stderr)
    failures.append(error)
