"""Pair each ground truth with its result file, on the same frames."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation.ground_truth import GroundTruth
from hipwa_mmtrack.io.box_files import BoxTable, read_results
from hipwa_mmtrack.io.kitti import read_kitti
from hipwa_mmtrack.io.sequences import Half, half_range

# A tracker may miss a few frames, but one that is silent for a longer half never saw it.
_MIN_SILENT_FRAMES = 10


@dataclass(frozen=True)
class Pair:
    """Labels and tracks in the sequence's own frame numbers, both cut to `frames`.

    `note` says what had to be assumed about the result file, if anything.
    """

    truth: GroundTruth
    results_path: Path
    tracks: BoxTable
    frames: range
    note: str = ""


def pair_results(truths: list[GroundTruth], results: Path, half: Half) -> list[Pair]:
    """Read the results of each sequence from a folder, or of one sequence from a file."""
    if not results.exists():
        raise InputError(f"{results}: no such file or folder")
    if not results.is_dir():
        named = [
            truth for truth in truths if len(truths) == 1 or truth.sequence.name == results.stem
        ]
        if not named:
            raise InputError(f"{results}: not named after any of the {len(truths)} sequences")
        return [_pair(named[0], results, half)]

    if (results / "data").is_dir() and not any(results.glob("*.txt")):
        results = results / "data"  # TrackEval's layout
    paths = [results / f"{truth.sequence.name}.txt" for truth in truths]
    if missing := [path.name for path in paths if not path.is_file()]:
        shown = ", ".join(missing[:5]) + (", ..." if len(missing) > 5 else "")
        raise InputError(
            f"{results}: {len(missing)} of {len(paths)} result files are missing ({shown}); "
            "to score some sequences only, name them with --sequences"
        )
    return [_pair(truth, path, half) for truth, path in zip(truths, paths, strict=True)]


def check_whole_sequences(pairs: list[Pair]) -> list[str]:
    """Refuse results that all cover one half of their sequence; if only some do, return notes."""
    notes = [note for pair in pairs if (note := _describe_silent_half(pair))]
    if notes and len(notes) == sum(len(pair.tracks) > 0 for pair in pairs):
        raise InputError(
            f"{notes[0]}; pass --half val or --half train, or --half all to score it as it is"
        )
    return notes


def _pair(truth: GroundTruth, path: Path, half: Half) -> Pair:
    sequence = truth.sequence
    if half and truth.path.stem.endswith("_half"):
        raise InputError(f"{truth.path}: these labels are one half already; leave out --half")
    read = read_kitti if truth.is_kitti else read_results
    tracks = read(path, None if sequence.length_is_guessed else sequence.length)
    scored = half_range(sequence.length, half)
    if not len(tracks):
        return Pair(_cut(truth, scored), path, tracks, scored, f"{path} has no boxes")
    if half != "train":
        # Where the length is a guess, later boxes are false ones in frames with nobody in them.
        scored = range(scored.start, max(scored.stop, tracks.frames[-1] + 1))

    note = ""
    inside = _within(tracks, scored)
    if half == "val" and tracks.frames[-1] < len(scored):
        # The second half is the shorter one, so these numbers cannot be the sequence's own.
        tracks = replace(tracks, frames=tracks.frames + scored.start)
        note = "results that end before the second half were read as that half, renumbered"
    elif not inside.any():
        raise InputError(
            f"{path}: {_span(truth, tracks)}, which does not fit the {half} half, "
            f"frames {truth.frame_number(scored.start)} to {truth.frame_number(scored.stop - 1)}"
        )
    elif not inside.all():
        tracks = tracks[inside]
        note = f"boxes outside the {half} half were left out"
    return Pair(_cut(truth, scored), path, tracks, scored, note)


def _describe_silent_half(pair: Pair) -> str:
    length, labels = pair.truth.sequence.length, pair.truth.table
    for half in (half_range(length, "train"), half_range(length, "val")):
        labelled = np.unique(labels.frames[_within(labels, half) & (labels.scores > 0)])
        is_silent = len(pair.tracks) and not _within(pair.tracks, half).any()
        if is_silent and len(labelled) >= _MIN_SILENT_FRAMES:
            span = _span(pair.truth, pair.tracks)
            return f"{pair.results_path}: {span}, like results for half of the sequence"
    return ""


def _span(truth: GroundTruth, tracks: BoxTable) -> str:
    first, last = (truth.frame_number(frame) for frame in tracks.frames[[0, -1]])
    return f"has boxes only in frames {first} to {last} of {truth.sequence.length}"


def _within(table: BoxTable, frames: range) -> np.ndarray:
    return (table.frames >= frames.start) & (table.frames < frames.stop)


def _cut(truth: GroundTruth, frames: range) -> GroundTruth:
    return replace(truth, table=truth.table[_within(truth.table, frames)])
