"""One row of the speed table."""

from dataclasses import dataclass, field


@dataclass
class Comparison:
    """Our time beside a baseline's.

    Attributes:
        target: The least ratio of the baseline's time to ours.
        seconds: Ours and the baseline's. Without them, `note` says why.
        stages: The seconds of ours that each stage took.
    """

    what: str
    baseline: str
    target: float | None
    seconds: tuple[float, float] | None = None
    note: str = ""
    stages: dict[str, float] = field(default_factory=dict)

    def cells(self) -> list[str]:
        """What, the baseline, our time, its time, the ratio, the target and the note."""
        target = f"{self.target:g}x" if self.target else ""
        if self.seconds is None:
            return [self.what, self.baseline, "", "", "", target, self.note]
        ours, theirs = self.seconds
        if self.target:
            target += ", met" if theirs / ours >= self.target else ", **missed**"
        times = format_time(ours), format_time(theirs)
        return [self.what, self.baseline, *times, f"{theirs / ours:.2f}x", target, self.note]


def format_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
