"""What an evaluation found, as data and as a table."""

from dataclasses import dataclass
from typing import Any

from hipwa_mmtrack.evaluation.ground_truth import GroundTruth
from hipwa_mmtrack.evaluation.metrics import Metrics
from hipwa_mmtrack.evaluation.rules import RULES
from hipwa_mmtrack.io.box_files import BoxTable
from hipwa_mmtrack.io.sequences import Half

COMBINED = "COMBINED"


@dataclass(frozen=True)
class SequenceScores:
    """One class in one sequence: its metrics, and the frames and boxes that they came from."""

    source: GroundTruth
    rules: str
    frames: range
    truth: BoxTable
    tracks: BoxTable
    metrics: Metrics

    @property
    def name(self) -> str:
        return self.source.sequence.name


@dataclass(frozen=True)
class Scores:
    """One tracker's scores.

    Attributes:
        classes: each scored class's sequences. The first class gives the headline figures.
        half: the half that was scored, or None for whole sequences.
        notes: what the user should know before trusting the figures.
    """

    classes: dict[str, list[SequenceScores]]
    half: Half
    notes: list[str]

    @property
    def rules(self) -> str:
        """The rules used, such as `MOT17`, or `MOT17 + MOT20` where sequences differ."""
        return " + ".join(self._rule_names())

    def combined(self, class_name: str) -> Metrics:
        """One class's metrics over all sequences."""
        return Metrics.combine([part.metrics for part in self.classes[class_name]])

    def rows(self, class_name: str) -> list[tuple[str, dict[str, float]]]:
        """One class's summary for each sequence, and last for all of them."""
        rows = [(part.name, part.metrics.summary()) for part in self.classes[class_name]]
        return [*rows, (COMBINED, self.combined(class_name).summary())]

    def as_dict(self) -> dict[str, Any]:
        """The object that `hipwa eval --json` prints."""
        classes = {}
        for class_name in self.classes:
            *sequences, (_, combined) = self.rows(class_name)
            classes[class_name] = {**combined, "sequences": dict(sequences)}
        headline = next(iter(classes))
        result = {**classes[headline], "rules": self.rules, "half": self.half, "notes": self.notes}
        return result | ({"class": headline, "classes": classes} if len(classes) > 1 else {})

    def description(self) -> list[str]:
        """Lines that say how the scores were made."""
        lines = [f"Rules: {name} ({RULES[name]})" for name in self._rule_names()]
        if self.half:
            lines.append(f"Frames: the {self.half} half of each sequence")
        return lines + [f"Note: {printable(note)}" for note in self.notes]

    def table(self) -> str:
        """The text that `hipwa eval` prints."""
        blocks = ["\n".join(self.description())]
        for class_name in self.classes:
            heading = class_name if len(self.classes) > 1 else "sequence"
            blocks.append(format_table(heading, self.rows(class_name)))
        return "\n\n".join(blocks)

    def _rule_names(self) -> list[str]:
        return sorted({part.rules for parts in self.classes.values() for part in parts})


def format_table(heading: str, rows: list[tuple[str, dict[str, float]]]) -> str:
    """Align named summaries in columns."""
    lines = [[heading, *rows[0][1]]]
    lines += [[printable(name), *map(format_score, summary.values())] for name, summary in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)])
        for name, *cells in lines
    )


def format_score(value: float) -> str:
    """A count as it is, and a percentage to TrackEval's three decimals."""
    return str(value) if isinstance(value, int) else f"{value:.3f}"


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot break a table or drive a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
