"""One self-contained page that shows where tracking failed, for one tracker or several."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import count, cycle
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import numpy as np

from hipwa_mmtrack.evaluation.coverage import Switch, find_covering_tracks, find_switches
from hipwa_mmtrack.evaluation.scores import Scores, SequenceScores, format_score, printable
from hipwa_mmtrack.visualization.report_charts import hota_chart, timeline
from hipwa_mmtrack.visualization.report_crops import crop_true_boxes
from hipwa_mmtrack.visualization.report_markup import label, tag, track_colour

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_TRACKER_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_CONTENT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_LEGEND = (
    "Each row is a true identity over the frames, coloured by the track that covered it and grey "
    "where it was missed. A black mark is an identity switch: click it to see the switch."
)


def write_report(path: Path, trackers: dict[str, Scores]) -> None:
    """Write the page for some trackers' scores on the same ground truth, keyed by their names."""
    labels = {
        name: label(printable(name), colour)
        for name, colour in zip(trackers, cycle(_TRACKER_COLOURS))
    }
    lines = dict.fromkeys(line for scores in trackers.values() for line in scores.description())
    body = tag("body", tag("h1", "Tracking report"), *(tag("p", line) for line in lines))
    anchors = (f"switch-{number}" for number in count(1))
    for class_name in next(iter(trackers.values())).classes:
        curves = [scores.combined(class_name).hota_curve() for scores in trackers.values()]
        chart = hota_chart(list(zip(curves, cycle(_TRACKER_COLOURS))))
        figure = tag("figure", chart, tag("figcaption", *labels.values()))
        body.append(tag("h2", f"Scores: {class_name}"))
        body.append(tag("div", _score_table(trackers, labels, class_name), figure, class_="wrap"))
        body.extend([tag("h2", f"Identities: {class_name}"), tag("p", _LEGEND)])
        body.extend(_sequence_sections(trackers, labels, class_name, anchors))

    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_CONTENT_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "Tracking report"),
        tag("style", (files(__package__) / "report.css").read_text(encoding="utf-8")),
    )
    page = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    path.parent.mkdir(parents=True, exist_ok=True)
    # Browsers show a cut-off page without complaint, so it gets its name only once it is whole.
    partial_path = path.with_name(f"{path.name}.partial")
    partial_path.write_text(f"<!doctype html>\n{page}\n", encoding="utf-8")
    partial_path.replace(path)


def _score_table(
    trackers: dict[str, Scores], labels: dict[str, Element], class_name: str
) -> Element:
    """All sequences together, then each one, with a row for every tracker."""
    groups: dict[str, Element] = {}
    for name, scores in trackers.items():
        *sequences, combined = scores.rows(class_name)
        for sequence, summary in (combined, *sequences):
            group = groups.setdefault(sequence, tag("tbody"))
            row = tag("tr", tag("th", "" if len(group) else printable(sequence), class_="name"))
            if len(trackers) > 1:
                row.append(tag("td", labels[name], class_="name"))
            row.extend([tag("td", format_score(value)) for value in summary.values()])
            group.append(row)
    names = ["sequence", "results"] if len(trackers) > 1 else ["sequence"]
    headings = [tag("th", name, class_="name") for name in names]
    headings += [tag("th", metric) for metric in combined[1]]
    return tag("div", tag("table", tag("thead", tag("tr", *headings)), *groups.values()))


def _sequence_sections(
    trackers: dict[str, Scores], labels: dict[str, Element], class_name: str, anchors: Iterator[str]
) -> list[Element]:
    """For each sequence, a column per tracker with its timeline and its switches."""
    sections: dict[str, Element] = {}
    for name, scores in trackers.items():
        for part in scores.classes[class_name]:
            if not len(part.truth):
                continue
            covering = find_covering_tracks(part.truth, part.tracks)
            switches = {next(anchors): switch for switch in find_switches(part.truth, covering)}
            column = tag(
                "div",
                tag("p", labels[name], f"Identity switches: {len(switches)}"),
                timeline(part, covering, switches, width=1200 if len(trackers) == 1 else 560),
                tag("div", *_switch_cards(part, covering, switches), class_="wrap"),
            )
            sections.setdefault(part.name, tag("div", class_="columns")).append(column)
    return [
        tag("details", tag("summary", printable(name)), columns, open="")
        for name, columns in sections.items()
    ]


def _switch_cards(
    part: SequenceScores, covering: np.ndarray, switches: dict[str, Switch]
) -> Iterator[Element]:
    ends = {anchor: (switch.before, switch.after) for anchor, switch in switches.items()}
    crops = crop_true_boxes(part, (row for rows in ends.values() for row in rows))
    for anchor, rows in ends.items():
        card = tag("div", tag("b", f"Identity {part.truth.ids[rows[0]]}"), id=anchor, class_="card")
        for row in rows:
            track = int(covering[row])
            frame = f"frame {part.source.frame_number(part.truth.frames[row])}"
            picture = [tag("img", src=crops[row], alt=frame)] if row in crops else []
            caption = tag("figcaption", label(f"track {track}", track_colour(track)), frame)
            card.append(tag("figure", *picture, caption))
        yield card
