"""Run TrackEval's HOTA, CLEAR and Identity metrics on box tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from trackeval.metrics import CLEAR, HOTA, Identity

from hipwa_mmtrack.evaluation.timesteps import Timesteps
from hipwa_mmtrack.io.box_files import BoxTable

_METRICS = {
    "HOTA": HOTA(),
    "CLEAR": CLEAR({"PRINT_CONFIG": False}),
    "Identity": Identity({"PRINT_CONFIG": False}),
}
HOTA_THRESHOLDS: np.ndarray = _METRICS["HOTA"].array_labels
MATCH_THRESHOLD: float = _METRICS["CLEAR"].threshold


@dataclass(frozen=True)
class Metrics:
    """TrackEval's results for one or more sequences: `fields[metric][field]`."""

    fields: dict[str, dict[str, Any]]

    @classmethod
    def measure(cls, truth: BoxTable, tracks: BoxTable) -> Metrics:
        """Score one sequence, from the boxes that its rules keep."""
        steps = Timesteps(truth, tracks)
        data = {"num_timesteps": len(steps), "similarity_scores": steps.overlaps}
        for side, table in (("gt", truth), ("tracker", tracks)):
            identities, ranks = np.unique(table.ids, return_inverse=True)
            data[f"{side}_ids"] = steps.split(table, ranks)
            data[f"num_{side}_ids"] = len(identities)
            data[f"num_{side}_dets"] = len(table)
        return cls({name: metric.eval_sequence(data) for name, metric in _METRICS.items()})

    @classmethod
    def combine(cls, parts: list[Metrics]) -> Metrics:
        """Pool sequences as the benchmarks do, which is not the mean of their scores."""
        return cls(
            {
                name: metric.combine_sequences(dict(enumerate(part.fields[name] for part in parts)))
                for name, metric in _METRICS.items()
            }
        )

    def hota_curve(self) -> np.ndarray:
        """HOTA in percent at each of `HOTA_THRESHOLDS`."""
        return 100 * self.fields["HOTA"]["HOTA"]

    def summary(self) -> dict[str, float]:
        """The scores that people quote: floats in percent, then counts as integers."""
        hota, clear = self.fields["HOTA"], self.fields["CLEAR"]
        shares = {name: hota[name].mean() for name in ("HOTA", "DetA", "AssA")}
        shares |= {"MOTA": clear["MOTA"], "IDF1": self.fields["Identity"]["IDF1"]}
        counts = {"IDSW": clear["IDSW"], "FP": clear["CLR_FP"], "FN": clear["CLR_FN"]}
        return {name: 100 * float(share) for name, share in shares.items()} | {
            name: int(count) for name, count in counts.items()
        }
