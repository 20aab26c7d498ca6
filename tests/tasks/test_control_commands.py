"""A controller's run through the command, and its C export in a loop that shares no code with ours."""

import csv
import ctypes
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm

from fuzzycore.tasks.control.problem import ControlProblem
from islands import RunFolder

ROOT = Path(__file__).parents[2]


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_run_holds_baselines_under_the_same_limits(motor_run, command):
    front, baselines = table(motor_run / "front.csv"), table(motor_run / "baselines.csv")
    assert list(front[0]) == list(baselines[0]) and {"error", "effort", "rules"} < set(front[0])
    assert max(float(row["error"]) for row in front + baselines) < 1.1
    assert "IF error is" in command("show", motor_run)
    assert "Simulation proves no stability" in Path(command("report", motor_run).strip()).read_text()


def test_a_resumed_job_file_gives_the_same_front(motor_run, command, tmp_path):
    (tmp_path / "job.toml").write_text(
        'plant = "dc-motor"\nlimits = {error = 1}\ngenerations = 4\nworkers = 1\nepochs = 1'
    )
    command("run", tmp_path / "job.toml", "--out", tmp_path / "run")
    command("resume", tmp_path / "run", "--epochs", 2)
    for name in ("front.csv", "baselines.csv", "model.json"):
        assert (tmp_path / "run" / name).read_bytes() == (motor_run / name).read_bytes()


def test_the_c_export_reproduces_the_response(motor_run, command, tmp_path):
    folder = RunFolder(str(motor_run))
    front, problem = folder.front(), ControlProblem(folder.given_job().task_options)
    number = int(np.argmin([row["error"] for row in front.rows]))
    source, library = tmp_path / "motor.c", tmp_path / "motor.so"
    command("export", motor_run, "--format", "c", "--model", number, "--name", "motor", "--out", source)
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    subprocess.run(["gcc", *strict, "-O2", "-shared", "-fPIC", source, "-o", library, "-lm"], check=True)
    assert b"alloc" not in library.read_bytes()
    step, scenarios = ctypes.CDLL(str(library)).motor_step, problem.test
    trajectory = problem.respond(front[number], filter=front.rows[number]["filter"])
    for at in range(4):
        advance = expm(0.01 * np.vstack([scenarios.parameters[:8, at].reshape(2, 4), np.zeros((2, 4))]))[:2]
        memory, volts, state, speeds = (ctypes.c_double * 8)(), ctypes.c_double(), np.zeros(2), []
        for load, noise in zip(scenarios.disturbances[:, 0, at], scenarios.noise[:, 0, at], strict=True):
            speeds.append(state[0])
            step(
                memory,
                *(ctypes.byref(ctypes.c_double(x)) for x in (state[0] + noise, scenarios.targets[0, 0, at])),
                ctypes.byref(volts),
            )
            state = advance @ [*state, volts.value, load]
        assert speeds == pytest.approx(trajectory.signals[:, 0, at], abs=1e-5)


@pytest.mark.services
def test_the_example_runs(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "pendulum.py", tmp_path / "run"], check=True)
    assert min(float(row["error"]) for row in table(tmp_path / "run" / "front.csv")) < 0.5


@pytest.mark.services
def test_the_examples_in_the_manual_run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "control.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    for number, example in enumerate(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)):
        Path("job.toml").write_text(example)
        command("control", "job.toml", "--out", f"job{number}", "--epochs", 1, "--workers", 1)
        assert table(tmp_path / f"job{number}" / "front.csv")
