import base64
import html
import re

import cv2
import numpy as np
import pytest
from scoring_cases import walker, write_rows, write_sequence

from hipwa_mmtrack.evaluation import evaluate
from hipwa_mmtrack.visualization.report import write_report


@pytest.fixture
def sequence(tmp_path):
    return write_sequence(tmp_path / "<u>clip", walker(range(1, 6), 1), length=5)


def report(sequence, *names):
    """The page for trackers that hold the person as 5, lose them in frame 3, and go on as 6."""
    results = write_rows(sequence.parent / "run.txt", walker([1, 2], 5) + walker([4, 5], 6))
    path = sequence.parent / "report.html"
    write_report(path, dict.fromkeys(names, evaluate(sequence, results)))
    return path.read_text(encoding="utf-8")


def test_the_timeline_shows_each_run_and_links_to_the_switch(sequence):
    page = report(sequence, "run")
    assert re.findall(r'x="([\d.]+)"[^>]* width="(\d+)"[^>]*><title>(.*?)<', page) == [
        ("44.0", "480", "track 5, frames 1 to 2"),
        ("524.0", "240", "missed, frames 3 to 3"),
        ("764.0", "480", "track 6, frames 4 to 5"),
    ]
    assert re.findall(r'(?:href|src|id)="(.*?)"', page) == ["#switch-1", "switch-1"]


def test_crops_come_from_the_frames_on_either_side_of_the_switch(sequence):
    (sequence / "img1").mkdir()
    for number in range(1, 6):
        image = np.zeros((80, 80, 3), np.uint8)
        image[10:50, :20] = 40 * number
        cv2.imencode(".png", image)[1].tofile(sequence / "img1" / f"{number}.png")
    brightness = []
    for data in re.findall(r'src="data:image/jpeg;base64,(.*?)"', report(sequence, "run")):
        crop = cv2.imdecode(np.frombuffer(base64.b64decode(data), np.uint8), cv2.IMREAD_GRAYSCALE)
        brightness.append(crop[crop.shape[0] // 2, crop.shape[1] // 2])
    assert brightness == pytest.approx([80, 160], abs=3)


def test_each_tracker_gets_a_column_and_names_stay_text(sequence):
    name = '"><script>alert(1)</script>'
    page = report(sequence, name, "other")
    assert "<script" not in page
    assert "<u>" not in page
    text = html.unescape(re.sub("<.*?>", "", page))
    assert "<u>clip" in text
    assert f"{name}Identity switches: 1" in text
    assert text.count("Identity switches") == page.count("<polyline") == 2
