"""The report's charts, as inline SVG."""

from xml.etree.ElementTree import Element

import numpy as np

from hipwa_mmtrack.evaluation.coverage import MISSED, Switch
from hipwa_mmtrack.evaluation.metrics import HOTA_THRESHOLDS
from hipwa_mmtrack.evaluation.scores import SequenceScores
from hipwa_mmtrack.visualization.report_markup import tag, track_colour

# Sizes are in SVG units, which are pixels when a chart is shown at its natural size.
_MARGIN = 44
_CHART_WIDTH, _CHART_HEIGHT = 480, 220
_ROW_HEIGHT = 12
_MISSED_COLOUR = "#d5d8dd"


def hota_chart(curves: list[tuple[np.ndarray, str]]) -> Element:
    """Plot curves of HOTA in percent at `HOTA_THRESHOLDS`, each with its CSS colour."""

    def x(threshold: float) -> int:
        return round(_MARGIN + threshold * _CHART_WIDTH)

    def y(hota: float) -> float:
        return round(10 + (1 - hota / 100) * _CHART_HEIGHT, 1)

    chart = _svg("HOTA against the IoU threshold", x(1) + 16, y(0) + 40)
    for step in range(0, 101, 20):
        chart.append(tag("line", x1=x(0), x2=x(1), y1=y(step), y2=y(step), class_="grid"))
        chart.append(tag("text", str(step), x=x(0) - 6, y=y(step) + 4, text_anchor="end"))
        chart.append(tag("text", f"{step / 100:g}", x=x(step / 100), y=y(0) + 16))
    chart.append(tag("text", "IoU threshold", x=x(0.5), y=y(0) + 34))
    chart.append(tag("text", "HOTA", transform=f"translate(12 {y(50)}) rotate(-90)"))
    for curve, colour in curves:
        points = zip(map(x, HOTA_THRESHOLDS), map(y, curve), strict=True)
        path = " ".join(f"{across},{down}" for across, down in points)
        chart.append(tag("polyline", points=path, stroke=colour))
    return chart


def timeline(
    part: SequenceScores, covering: np.ndarray, switches: dict[str, Switch], width: int
) -> Element:
    """Draw a row for each true identity, coloured by the track that covered it.

    Args:
        part: the sequence.
        covering: (N,) the track on each box of `part.truth`.
        switches: each switch by the anchor that its mark links to.
        width: of the time axis.
    """
    truth, frames, number = part.truth, part.frames, part.source.frame_number
    identities, places = np.unique(truth.ids, return_inverse=True)
    tops = 20 + _ROW_HEIGHT * places
    scale = width / max(len(frames), 1)

    def x(frame_index: int) -> float:
        return round(_MARGIN + (frame_index - frames.start) * scale, 2)

    height = 22 + _ROW_HEIGHT * len(identities)
    chart = _svg("The tracks that covered each true identity", _MARGIN + width + 24, height)
    for frame in frames[:: max(len(frames) // 6, 1)]:
        chart.append(tag("line", x1=x(frame), x2=x(frame), y1=16, y2=height, class_="grid"))
        chart.append(tag("text", str(number(frame)), x=x(frame), y=11))
    for place, identity in enumerate(identities):
        rows = np.flatnonzero(places == place)
        top = tops[rows[0]]
        chart.append(tag("text", str(identity), x=_MARGIN - 6, y=top + 9, text_anchor="end"))
        breaks = (np.diff(truth.frames[rows]) > 1) | (np.diff(covering[rows]) != 0)
        for run in np.split(rows, np.flatnonzero(breaks) + 1):
            first, last = truth.frames[run[[0, -1]]]
            track = int(covering[run[0]])
            state = "missed" if track == MISSED else f"track {track}"
            bar = tag(
                "rect",
                tag("title", f"{state}, frames {number(first)} to {number(last)}"),
                x=x(first),
                y=top,
                width=f"{len(run) * scale:.4g}",
                height=_ROW_HEIGHT - 3,
                fill=_MISSED_COLOUR if track == MISSED else track_colour(track),
            )
            chart.append(bar)
    for anchor, switch in switches.items():
        frame, top = truth.frames[switch.after], tops[switch.after]
        mark = tag("rect", x=f"{x(frame) - 1:.2f}", y=top - 1, width=2, height=_ROW_HEIGHT - 1)
        title = tag("title", f"switch in frame {number(frame)}")
        chart.append(tag("a", title, mark, href=f"#{anchor}"))
    return chart


def _svg(description: str, width: float, height: float) -> Element:
    return tag(
        "svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        aria_label=description,
        text_anchor="middle",
    )
