"""Each task, kind and method goes through every later command, which works or is refused in one line."""

import json
import shutil

import pytest
from small_jobs import JOBS, write_files

from fuzzycore.io.exports import EXCHANGED, FORMATS

CLASSES, NUMBERS = JOBS["classification"], JOBS["regression"]
WITHOUT_MODELS = ("associations", "subgroups", "problem")
UNSEARCHED = {"task": "classification", "table": "plain-ill.csv", "target": "ill", "workers": 1}
RUNS = {
    **JOBS,
    "steered": CLASSES
    | {"objectives": ["class_errors", "rules"], "limits": {"variables": 2}, "weights": "weight"},
    "winner": CLASSES | {"kind": "winner", "class_weight": "balanced", "groups": "clinic", "folds": 2},
    "lagged": NUMBERS | {"kind": "tsk", "lags": 2, "weights": "weight", "max_rules": 2},
    "mamdani": NUMBERS | {"kind": "mamdani", "limits": {"uncovered": 0.5}, "max_rules": 3},
    "type2": NUMBERS | {"kind": "type2", "algorithms": ["pygmo.nspso"], "max_rules": 2},
    "scatter": NUMBERS | {"kind": "scatter", "table": "plain-days.csv", "max_rules": 2},
    "chi": UNSEARCHED | {"method": "chi", "class_weight": "balanced", "weights": "weight"},
    "thrift": NUMBERS | {"method": "thrift", "table": "plain-days.csv", "lags": 1, "exclude": ["weight"]},
    "nothing found": JOBS["associations"] | {"table": "plain-ill.csv", "significance": 1e-30},
}


def toml(value):
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{name} = {toml(each)}' for name, each in value.items())} }}"
    return json.dumps(value)


@pytest.mark.parametrize("name", RUNS)
def test_every_command_takes_the_run_or_says_why_not(name, islands, tmp_path):
    write_files(tmp_path)
    job = RUNS[name]
    (tmp_path / "job.toml").write_text("".join(f"{key} = {toml(value)}\n" for key, value in job.items()))
    (tmp_path / "signals.csv").write_text("error,integral,change\n0.5,0.1,0\n")
    table, has_models = job.get("table", "signals.csv"), job["task"] not in WITHOUT_MODELS

    def refusal(*words):
        result = islands(*words)
        assert result.code == bool(result.refusal) and "\n" not in (result.refusal or ""), (words, result)
        assert result.refusal or result.out or "onnx" in words or name == "nothing found", words
        return result.refusal

    assert not refusal("run", "job.toml", "--out", "run")
    shutil.copytree(tmp_path / "run", tmp_path / "other")
    assert not refusal("resume", "run", *["--epochs", 3] * ("epochs" in job))
    assert not refusal("show", "run")
    assert not refusal("report", "run")
    for words in (("pick", "run"), ("pick", "run", "--knee")):
        assert bool(refusal(*words)) == (name == "nothing found"), words
    assert not refusal("compare", "run", "other") or name == "nothing found"
    for words in (("predict", "run", table), ("explain", "run", table, "--row", 1), ("check", "run")):
        assert not refusal(*words) if has_models else "holds no models" in refusal(*words)
    for format in FORMATS:
        out = ("--out", "model.onnx") * (format == "onnx")
        if reason := refusal("export", "run", "--format", format, *out):
            is_narrow = format in (*EXCHANGED, "scorecard")
            assert is_narrow and "cannot hold" in reason if has_models else "holds no models" in reason
    if job["task"] != "control":
        reason = refusal("evaluate", "run", table)
        assert not reason if has_models else "holds no models" in reason


def test_a_runs_pick_can_be_tuned(islands, tmp_path):
    write_files(tmp_path)
    quick = ("--epochs", 1, "--islands", 1, "--workers", 1)
    islands("fit", "days.csv", "--target", "days", "--max-rules", 2, "--out", "run", *quick)
    assert "gm3m" in islands("tune", "run", "days.csv", "--out", "tuned", *quick).out
