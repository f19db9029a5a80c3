import json
import subprocess
import sys
from pathlib import Path

import pytest
from scoring_cases import walker, write_rows, write_sequence

from hipwa_mmtrack.cli.main import main


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sequence(Path("gt/clip"), walker([1, 2], 1), length=2)
    write_rows(Path("good/clip.txt"), walker([1, 2], 1))
    write_rows(Path("idle\x1b[2J/clip.txt"), [])


def test_the_table_says_which_rules_it_used(capsys):
    assert main(["eval", "gt", "good"]) == 0
    rules, _, heading, _, combined = capsys.readouterr().out.splitlines()
    assert rules.startswith("Rules: DanceTrack")
    assert heading == "sequence     HOTA     DetA     AssA     MOTA     IDF1  IDSW  FP  FN"
    assert combined == "COMBINED  100.000  100.000  100.000  100.000  100.000     0   0   0"


def test_json_is_all_that_is_printed_even_with_notes_and_a_report(capsys):
    assert main(["eval", "gt", "idle\x1b[2J", "--json", "--rules=mot15", "--report=a/r.html"]) == 0
    printed = capsys.readouterr()
    scores = json.loads(printed.out)
    assert (scores["HOTA"], scores["sequences"]["clip"]["FN"], scores["rules"]) == (0, 2, "MOT15")
    assert "has no boxes" in printed.err
    assert Path("a/r.html").read_text().startswith("<!doctype html>")


def test_several_trackers_are_compared_and_their_names_stay_text(capsys):
    main(["eval", "gt", "good", "idle\x1b[2J"])
    text = capsys.readouterr().out
    assert "\x1b" not in text
    assert [line.split()[:2] for line in text.splitlines()[-2:]] == [
        ["good", "100.000"],
        [r"idle\x1b[2J", "0.000"],
    ]
    main(["eval", "gt", "good", "idle\x1b[2J", "--json"])
    results = json.loads(capsys.readouterr().out)["results"]
    assert [scores["MOTA"] for scores in results.values()] == [100, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent", "good"], "absent: no such file or folder"),
        (["gt", "absent"], "absent: no such file or folder"),
        (["gt", "good", "--sequences", "other"], "no sequence is named other"),
        (["gt", "good", "--report", "good/clip.txt"], "the report must be an .html file"),
    ],
)
def test_a_mistake_is_one_line_and_no_score(capsys, arguments, message):
    assert main(["eval", *arguments]) == 1
    printed = capsys.readouterr()
    (line,) = printed.err.splitlines()
    assert message in line
    assert printed.out == ""


def test_scoring_imports_neither_torch_nor_openmmlab():
    script = (
        "import sys; from hipwa_mmtrack.cli.main import main;"
        "status = main(['eval', 'gt', 'good', '--report', 'r.html']);"
        "print(status, sorted({'torch', 'mmengine', 'mmdet'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("0 []\n")
