"""From paths to scores."""

import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Literal

import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.evaluation.filtering import filter_boxes, scored_classes
from hipwa_mmtrack.evaluation.ground_truth import load_ground_truth
from hipwa_mmtrack.evaluation.metrics import Metrics
from hipwa_mmtrack.evaluation.pairing import Pair, check_whole_sequences, pair_results
from hipwa_mmtrack.evaluation.rules import PEDESTRIAN, choose_rules
from hipwa_mmtrack.evaluation.scores import Scores, SequenceScores
from hipwa_mmtrack.io.limits import MAX_SCORED_IDENTITIES
from hipwa_mmtrack.io.sequences import Half

# Fewer frames than this are scored faster than another process starts.
_FRAMES_PER_PROCESS = 1_000


def evaluate(
    ground_truth: Path | str,
    results: Path | str,
    half: Half | Literal["all"] = None,
    rules: str | None = None,
    names: list[str] | None = None,
    *,
    processes: int = 1,
) -> Scores:
    """Score one tracker's result files.

    Args:
        ground_truth: a sequence or a label file, a folder of either, or a KITTI folder.
        results: a folder with `<sequence>.txt` for each sequence, or one sequence's file.
        half: the half to score. None scores whole sequences but refuses results that look like
            those of one half; "all" takes them as they are.
        rules: a key of `RULES`. By default, each sequence gets those that fit its labels.
        names: the sequences to score; by default, all.
        processes: at most this many score sequences side by side. Leave it at 1 in a process
            that is unsafe to fork, such as one that trains.
    """
    scored_half = None if half == "all" else half
    truths = load_ground_truth(Path(ground_truth), names)
    rules_by_name = {truth.sequence.name: choose_rules(truth, rules) for truth in truths}
    pairs = pair_results(truths, Path(results), scored_half)
    pair_rules = [rules_by_name[pair.truth.sequence.name] for pair in pairs]
    if not any(pair.truth.table.scores.any() for pair in pairs):
        raise InputError(f"{ground_truth}: the ground truth has no box to score in these frames")
    for pair in pairs:
        _check_identity_count(pair)
    notes = [pair.note for pair in pairs] + list(
        map(_note_other_classes, pairs, pair_rules, strict=True)
    )
    if half is None:
        notes += check_whole_sequences(pairs)

    scored = _score_all(pairs, pair_rules, processes)
    classes = {name: [sequence[name] for sequence in scored] for name in scored[0]}
    return Scores(classes, scored_half, list(dict.fromkeys(filter(None, notes))))


def _score_all(
    pairs: list[Pair], pair_rules: list[str], processes: int
) -> list[dict[str, SequenceScores]]:
    lengths = [len(pair.frames) for pair in pairs]
    processes = min(processes, len(pairs), sum(lengths) // _FRAMES_PER_PROCESS)
    if processes <= 1:
        return list(map(_score, pairs, pair_rules, strict=True))
    # Python's default would import TrackEval, and the caller's script, again in each worker.
    context = get_context("fork" if sys.platform == "linux" else None)
    # Ctrl-C reaches the workers too. Only this process should answer it, with one line.
    with ProcessPoolExecutor(
        processes, context, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        # Longest first, so that no process is left with a long sequence at the end.
        order = np.argsort(lengths)[::-1]
        jobs = {place: pool.submit(_score, pairs[place], pair_rules[place]) for place in order}
        try:
            return [jobs[place].result() for place in sorted(jobs)]
        finally:
            pool.shutdown(cancel_futures=True)


def _score(pair: Pair, rules: str) -> dict[str, SequenceScores]:
    scores = {}
    for class_name in scored_classes(rules):
        truth, tracks = filter_boxes(pair.truth.table, pair.tracks, rules, class_name)
        metrics = Metrics.measure(truth, tracks)
        scores[class_name] = SequenceScores(pair.truth, rules, pair.frames, truth, tracks, metrics)
    return scores


def _check_identity_count(pair: Pair) -> None:
    count = len(np.unique(pair.truth.table.ids)) + len(np.unique(pair.tracks.ids))
    if count > MAX_SCORED_IDENTITIES:
        raise InputError(
            f"{pair.results_path}: {count:,} true and tracked identities are past the limit of "
            f"{MAX_SCORED_IDENTITIES:,} for one sequence; score it in shorter parts"
        )


def _note_other_classes(pair: Pair, rules: str) -> str:
    """MOTChallenge marks other classes 0. Whoever marks them 1 expects them to be scored."""
    labels = pair.truth.table
    if rules in ("MOT15", "KITTI") or not labels.scores[labels.classes != PEDESTRIAN].any():
        return ""
    return "only class 1 of the ground truth is scored; --rules MOT15 scores all classes as one"
