"""An integral stops only while it pushes its command into a limit, in the simulation, in C and in Python."""

import ctypes
import subprocess

import numpy as np
import pytest
from scipy.linalg import expm

import fuzzycore
from fuzzycore.tasks.control.baselines import linear_law
from fuzzycore.tasks.control.exports.c import step_function
from fuzzycore.tasks.control.exports.python import step_function as python_step_function
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.record import LoopRecord
from fuzzycore.tasks.control.search import Controller
from islands.service.job import make_job


def lags(gain):
    """gain / (2 s^2 + 3 s + 1)"""
    return {"A": [[0, 1], [-0.5, -1.5]], "B": [[0], [gain / 2]], "C": [[1, 0]]}


def problem_of(plant, saturation, target):
    scenarios = {"duration": 100, "sample_time": 0.1, "saturation": saturation, "target": target, "count": 1}
    return ControlProblem(make_job({"plant": plant, "scenarios": scenarios}).task_options)


def linear(*commands):
    system = fuzzycore.System()
    for name in dict.fromkeys(word for each in commands for word in each.split() if word[0].isalpha()):
        system.input(name)
    for at, command in enumerate(commands):
        system.output(f"u{at}").rule(f"IF always THEN u{at} is {command}")
    return system.model()


def level_at_first():
    """Rules that do not move until the integral passes 50."""
    system = fuzzycore.System().input("integral", (50, 350), ["low", "high"]).output("u")
    return system.rule("IF integral is low THEN u is 40").rule("IF integral is high THEN u is 100").model()


PI, REVERSED = "0.548 * error + 0.3404 * integral", "-0.548 * error - 0.3404 * integral"
CROSSED = {"A": [[-1, 0], [0, -1]], "B": [[0, 1], [1, 0]], "C": [[1, 0], [0, 1]]}
SHARED = {"A": [[-1]], "B": [[1, 1]], "C": [[1]]}
CASES = {
    "from the lower limit": (lags(1), [40, 100], 60, linear(PI), [0]),
    "from the upper limit": (lags(1), [-100, -40], -60, linear(PI), [0]),
    "reverse-acting": (lags(-1), [40, 100], -60, linear(REVERSED), [0]),
    "rules that are level at first": (lags(1), [40, 100], 60, level_at_first(), [0]),
    "out of reach": (lags(1), [40, 100], 130, linear(PI), [30]),
    "out of reach, reverse-acting": (lags(-1), [40, 100], -30, linear(REVERSED), [10]),
    "the other loop is saturated": (
        CROSSED, [[0, 1], [0, 100]], [[60, 60], [3, 3]], linear("1 * y2_integral", "0.2 * y1_integral"), [0, 2],
    ),
    "a second command is left": (SHARED, [[0, 1], [0, 100]], 60, linear("1 * integral", "0.2 * integral"), [0]),
}  # fmt: skip


def test_the_pi_baseline_leaves_the_lower_limit():
    problem = problem_of({"numerator": [1], "denominator": [2, 3, 1]}, [40, 100], 60)
    law = linear_law(problem.plant.indices(["error", "integral"]), np.array([[0.548, 0.3404]]))
    trajectory = problem.plant.respond(Controller(law, problem.loop), problem.training)
    assert trajectory.signals[-1, 0, 0] == pytest.approx(60, abs=1e-3)


@pytest.mark.parametrize(("plant", "saturation", "target", "model", "lasting"), CASES.values(), ids=CASES)
def test_an_error_lasts_only_out_of_reach_and_then_winds_nothing_up(
    plant, saturation, target, model, lasting, tmp_path
):
    problem = problem_of(plant, saturation, target)
    trajectory = problem.plant.respond(
        problem.plant.controller(model, problem.loop), problem.training, with_feedback=True
    )
    loops, targets = len(lasting), problem.training.targets[0, :, 0].copy()
    assert targets - trajectory.signals[-1, :loops, 0] == pytest.approx(lasting, abs=0.01)
    integrals = trajectory.feedback[:, [name.endswith("integral") for name in problem.plant.feedback], 0]
    assert integrals[-1] == pytest.approx(integrals[-100], abs=0.1)

    step = compiled_step(model, problem, tmp_path)
    A, B, C = (np.array(plant[name], float) for name in "ABC")
    advance = expm(0.1 * np.vstack([np.hstack([A, B]), np.zeros((B.shape[1], len(A) + B.shape[1]))]))[
        : len(A)
    ]
    memory, state, command = np.zeros(16), np.zeros(len(A)), np.zeros(B.shape[1])
    commands, module, loop = [], {}, record_of(problem)
    exec(model.export("python") + python_step_function(model, loop, 0), module)
    remembered = module["State"]()
    for _ in trajectory.commands:
        measured = C @ state
        step(memory.ctypes, measured.ctypes, targets.ctypes, command.ctypes)
        commands.append(command.copy())
        assert module["step"](remembered, measured, targets) == pytest.approx(command)
        state = advance @ [*state, *command]
    np.testing.assert_allclose(commands, trajectory.commands[:, :, 0], atol=1e-3)


def record_of(problem):
    plant = problem.plant
    return LoopRecord.model_construct(
        feedback=plant.feedback,
        tracked=plant.tracked,
        commands=plant.commands,
        sample_time=plant.sample_time,
        saturation=plant.saturation.tolist(),
        filters=[problem.loop.filter],
        incremental=False,
    )


def compiled_step(model, problem, folder):
    source = model.export("c") + step_function(model, record_of(problem), 0)
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC", "-xc", "-"]
    subprocess.run(["gcc", *flags, "-o", folder / "loop.so", "-lm"], input=source.encode(), check=True)
    return ctypes.CDLL(str(folder / "loop.so")).model_step
