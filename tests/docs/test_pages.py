"""The examples of the README and of the pages on learning run as they are written."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from made_tables import table
from outcome_tables import INPUTS, people

ROOT = Path(__file__).parents[2]


def blocks(page):
    return re.findall(r"```(python|toml|sh)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/learning.md",
        "docs/evaluation.md",
        "docs/reading.md",
        "docs/walkthroughs.md",
        "docs/objectives.md",
        "docs/extending.md",
        "docs/outcomes.md",
    ],
)
def test_a_page(page, islands, tmp_path, monkeypatch):
    table("ill").fill_nan(None).write_csv(tmp_path / "patients.csv")
    people(150).select(*INPUTS, "years", "claims").write_csv(tmp_path / "policies.csv")
    people(150).select(*INPUTS, "died", "time").write_csv(tmp_path / "trial.csv")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    ran, names = 0, {}
    for language, code in blocks(page):
        if language == "toml":
            (tmp_path / "job.toml").write_text(code)
        if language == "python":
            sys.modules.pop("own", None)
            (tmp_path / "own.py").write_text(code)
            exec(code, names)
            ran += 1
        for line in re.findall(r"^islands (.*)", code, re.MULTILINE):
            result = islands(*shlex.split(line, comments=True))
            assert result.code == 0 and result.out + result.err, (line, result.refusal)
            ran += 1
    sys.modules.pop("own", None)
    assert ran


@pytest.mark.parametrize("example", ["classification.py", "regression.py"])
def test_an_example(example, capsys):
    runpy.run_path(ROOT / "examples" / example)
    assert "<- pick" in (printed := capsys.readouterr().out) and " THEN " in printed


def test_the_example_job(islands):
    assert "objective5" in islands("run", ROOT / "examples/problem.toml", "--out", "run").out


def test_the_reference_is_up_to_date():
    written = runpy.run_path(ROOT / "docs/write_reference.py")["text"]()
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == written, "Run docs/write_reference.py."


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\w\]\((?!https?:)([^)#]+\.\w+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
