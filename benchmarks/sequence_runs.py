"""Running several trackers over one sequence, and keeping the peers' results for the next time."""

import hashlib
import json
from contextlib import ExitStack
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import peers
from contenders import Contender, Ours
from printing import progress
from validation_sets import ValidationSet

from hipwa_mmtrack.io.detection_files import DetectionFile
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.io.sequences import Sequence
from hipwa_mmtrack.io.sources import sequence_source

# Each tracker takes this many frames in a row, so that its time is not that of a cold CPU cache.
_FRAMES_PER_TURN = 32
_WARM_UP_FRAMES = 3


def run_sequence(
    folders: dict[Contender, Path],
    dataset: ValidationSet,
    sequence: Sequence,
    detections: Path,
    fresh: bool,
) -> dict[Contender, list[float]]:
    """Bring each contender's result file up to date, and return its update calls' seconds."""
    inputs = repr((dataset, sequence.frame_rate)).encode() + detections.read_bytes()
    digest = hashlib.sha256(inputs + Path(peers.__file__).read_bytes()).hexdigest()[:16]
    # A file of times vouches for the result file beside it: it is removed first, and written last.
    times = {
        each: folder / f"{sequence.name}.{_cache_key(each, digest)}.json"
        for each, folder in folders.items()
    }
    due = [each for each in folders if fresh or isinstance(each, Ours) or not times[each].is_file()]
    progress(f"{dataset.title}: {sequence.name}, {len(due)} to run of {len(folders)} trackers")
    for each in due:
        for stale in folders[each].glob(f"{sequence.name}.*.json"):
            stale.unlink()
    if due:
        _track({each: folders[each] for each in due}, dataset, sequence, detections)
    for each in due:
        times[each].write_text(json.dumps(each.seconds[_WARM_UP_FRAMES:]))
    return {each: json.loads(path.read_text()) for each, path in times.items()}


def _cache_key(contender: Contender, digest: str) -> str:
    return "-".join([digest, *map(version, contender.requires[:1])])


def _track(
    folders: dict[Contender, Path], dataset: ValidationSet, sequence: Sequence, detections: Path
) -> None:
    source = sequence_source(sequence)
    given = DetectionFile(detections, source)
    frames = source.frames(dataset.half, decode=dataset.has_frames)
    with ExitStack() as stack:
        writers = {}
        for each, folder in folders.items():
            each.start(source.frame_rate, dataset.has_frames)
            writers[each] = stack.enter_context(ResultWriter(folder / f"{sequence.name}.txt"))
        while turn := list(islice(frames, _FRAMES_PER_TURN)):
            for each, writer in writers.items():
                for frame in turn:
                    writer.write(frame.index, each.update(given.at(frame.index), frame.image))
