"""`Tracker.update` against the peers, and the association's cache against encoding again."""

import copy
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from comparison import Comparison
from contenders import Contender, Ours, use_one_thread
from crowd import simulate_crowd
from peers import PEERS, BotSortWithOSNet
from probes import UPDATE_STAGES, timing_stages

from hipwa_mmtrack import Tracker
from hipwa_mmtrack.io.detection_files import DetectionFile
from hipwa_mmtrack.io.sequences import read_sequence
from hipwa_mmtrack.io.sources import sequence_source
from hipwa_mmtrack.models.hipwa.head import GlobalAssociationHead
from hipwa_mmtrack.trackers.token_window import TokenWindow

Frames = list[tuple[np.ndarray, np.ndarray | None]]
# Taking turns spreads any change in the machine's load over all the contenders.
_FRAMES_PER_TURN = 10
_WINDOW, _PEOPLE = 24, 50


def boxes(data: Path, length: int) -> Iterator[Comparison]:
    ours = Ours("ours")
    targets = {PEERS["mmdet-bytetrack"]: 3.0, PEERS["roboflow-botsort"]: 1.0}
    warm_up = length  # with the default length, long enough for lost tracks to pile up
    for people in (10, 50, 300):
        frames = list(simulate_crowd(people, warm_up + length, (1920, 1080)))
        what = f"`Tracker.update`, boxes only, {people} people"
        yield from _compare(what, ours, targets, frames, 30, warm_up)


def with_frames(data: Path, length: int) -> Iterator[Comparison]:
    ours = Ours("ours")
    targets: dict[Contender, float] = {BotSortWithOSNet("boxmot BoT-SORT, OSNet-x0.25"): 2}
    warm_up, length = min(length, _WINDOW), (length + 2) // 3  # the baseline is slow
    for folder in ("MOT17/train/MOT17-11-FRCNN", "MOT20/train/MOT20-01"):
        source = sequence_source(read_sequence(data / folder))
        given = DetectionFile(data / folder / "det/yolox.txt", source)
        clip = islice(source.frames("val"), warm_up + length)
        frames = [(given.at(frame.index), frame.image) for frame in clip]
        people = np.mean([len(found) for found, _ in frames])
        what = f"`Tracker.update` with frames, {source.name[:8]}, {people:.0f} boxes"
        yield from _compare(what, ours, targets, frames, source.frame_rate, warm_up)


@torch.inference_mode()
def association(data: Path, length: int) -> Iterator[Comparison]:
    use_one_thread()
    tracker = Tracker(device="cpu").model.tracker
    what = f"association, window of {_WINDOW}, {_PEOPLE} people"
    full_size, step = GlobalAssociationHead(banded=True).eval(), tracker.context_step
    for title, target, *settings in (
        (what, 10, tracker.head, step, 2 * length),
        (f"{what}, the cache alone: `context_step=1`", None, tracker.head, 1, length),
        (f"{what}, the paper's 1024-number tokens", None, full_size, step, (length + 2) // 3),
    ):
        seconds = _time_association(tracker.memory, *settings)
        yield Comparison(title, "encoding the whole window", target, seconds)


def _time_association(
    memory: int, head: GlobalAssociationHead, step: int, length: int
) -> tuple[float, float]:
    """The seconds of a frame for a banded head, and for the same head without its mask."""
    unbanded = copy.deepcopy(head)
    unbanded.banded = False
    windows = [TokenWindow(each, _WINDOW, memory, step) for each in (head, unbanded)]
    tokens = torch.randn(_WINDOW + length, _PEOPLE, unbanded.embed_dims)
    seconds = np.zeros((2, len(tokens)))
    for window in windows:
        window.start(_PEOPLE)
    for first in range(0, len(tokens), _WINDOW):
        for window, times in zip(windows, seconds, strict=True):
            for index, frame in enumerate(tokens[first : first + _WINDOW], first):
                started = time.perf_counter()
                window.advance()
                window.score(frame)
                window.assign(np.arange(_PEOPLE))
                times[index] = time.perf_counter() - started
    return tuple(seconds[:, _WINDOW:].mean(1))


def _compare(
    what: str,
    ours: Contender,
    targets: dict[Contender, float],
    frames: Frames,
    frame_rate: float,
    warm_up: int,
) -> Iterator[Comparison]:
    use_one_thread()
    contenders = [ours, *(peer for peer in targets if not peer.absence)]
    for each in contenders:
        each.start(frame_rate, has_frames=frames[0][1] is not None)
    _take_turns(contenders, frames)
    means = {each: float(np.mean(each.seconds[warm_up:])) for each in contenders}

    # Timing the stages costs time of its own, so it has a second pass.
    ours.start(frame_rate, has_frames=frames[0][1] is not None)
    _take_turns([ours], frames[:warm_up])
    with timing_stages(UPDATE_STAGES) as totals:
        _take_turns([ours], frames[warm_up:])
    stages = {stage: total / len(frames[warm_up:]) for stage, total in totals.items()}
    in_all = float(np.mean(ours.seconds[warm_up:]))
    stages |= {"the rest": in_all - sum(stages.values()), "in all": in_all}
    for peer, target in targets.items():
        row = Comparison(what, peer.name, target, stages=stages)
        if peer.absence:
            row.note = f"not measured: {peer.absence}"
        else:
            row.seconds = means[ours], means[peer]
        yield row


def _take_turns(contenders: list[Contender], frames: Frames) -> None:
    for first in range(0, len(frames), _FRAMES_PER_TURN):
        for each in contenders:
            for detections, image in frames[first : first + _FRAMES_PER_TURN]:
                each.update(detections, image)
