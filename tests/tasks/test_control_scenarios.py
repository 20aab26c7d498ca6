"""Limits, measures and scenarios as an engineer states them, and what is said of a finished controller."""

import csv
import json

import numpy as np
import pytest
from scipy.optimize import minimize

import fuzzycore
from fuzzycore import InputError
from fuzzycore.tasks.control.baselines import constant_law, linear_law
from fuzzycore.tasks.control.margins import find_margins
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.record import BaselineRecord, LoopRecord
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.control.stored_jobs import job_from_version_1
from fuzzycore.tasks.control.summary import summary
from islands import Job, RunFolder, run_job

LAG = {"numerator": [1], "denominator": [1, 1]}
SPRING = {"A": [[0, 1], [-1, -0.5]], "B": [0, 1], "C": [[1, 0]]}
SHORT = {"duration": 6, "sample_time": 0.1, "saturation": 5, "count": 4}
SMALL = {"epochs": 2, "generations": 4, "population": 8, "workers": 1}


def problem_of(plant, **scenarios):
    return ControlProblem(Job(plant=plant, scenarios=SHORT | scenarios).task_options)


def under(problem, law, **options):
    return problem.plant.respond(Controller(law, problem.loop), problem.test, **options)


def proportional(problem, gain, bias=0.0):
    return linear_law(problem.plant.indices(["error"]), np.array([[gain]]), bias)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="module")
def spring_run(tmp_path_factory):
    run = tmp_path_factory.mktemp("spring") / "run"
    scenarios = SHORT | {"count": 8, "target": [0.5, 1.5], "delay": [0, 0.2], "rate_limit": 30}
    run_job(Job(plant=SPRING, scenarios=scenarios, limits={"peak_x2": 1.5}, **SMALL | {"epochs": 3}), run)
    return run


def test_a_plain_limit_is_on_the_worst_scenario_and_a_stored_one_stays_on_the_mean():
    problem, limits = problem_of(LAG), {"overshoot": 5, "worst_overshoot": 9, "mean_effort": 3, "rules": 4}
    assert problem.limits(limits) == {"worst_overshoot": 5, "effort": 3, "rules": 4}
    stored = job_from_version_1({"plant": LAG, "limits": {"overshoot": 5, "worst_overshoot": 9, "rules": 4}})
    assert problem.limits(stored["limits"]) == {"overshoot": 5, "worst_overshoot": 9, "rules": 4}
    assert stored["scenarios"] == {"initial_command": 0}


def test_an_unmeasured_state_is_limited_and_shown(spring_run, command):
    front = RunFolder(spring_run).front()
    problem = ControlProblem(RunFolder(spring_run).given_job().task_options)
    for model, row in zip(front, front.rows, strict=True):
        assert np.abs(problem.respond(model, problem.validation, row["filter"]).states[:, 1]).max() <= 1.5
    row = front.rows[front.pick]
    speeds = problem.respond(front[front.pick], filter=row["filter"]).states[:, 1]
    assert (row["peak_x2"], row["worst_peak_x2"]) == pytest.approx(
        (np.abs(speeds).max(axis=0).mean(), np.abs(speeds).max())
    )
    shown = [line.split() for line in command("show", spring_run).splitlines()]
    assert ["x2", f"{speeds.min():.4g}", f"{speeds.max():.4g}"] in shown
    assert any(line[:3] == ["best", "baseline:", "PID:"] for line in shown)
    assert min(row["rules"] for row in front.rows) > 0


def test_a_users_measure_gets_one_scenario_by_name():
    problem, name = problem_of(LAG, target=[1, 2]), "control_plants:greatest_error_after_a_second"
    controller = Controller(constant_law([1]), problem.loop)
    trajectory, names = under(problem, controller.law), problem.measures([name, f"worst_{name}"])
    figures, left = (
        problem.figures(controller, trajectory, problem.test.weights, names),
        problem.test.targets[0, 0] - 1 + np.exp(-1),
    )
    assert [figures[each] for each in names] == pytest.approx([left.mean(), left.max()], abs=1e-5)
    with pytest.raises(InputError, match=r"KeyError: 'eror'\. The trajectory has time, y, u, target, error"):
        problem.figures(
            controller, trajectory, problem.test.weights, problem.measures(["control_plants:misspelt"])
        )


def test_results_do_not_depend_on_the_actuators_zero_point(tmp_path):
    found = []
    for zero in (0, 300):
        scenarios = {
            "duration": 30,
            "sample_time": 0.5,
            "saturation": [zero - 50, zero + 50],
            "initial": zero,
        }
        scenarios |= {"target": [zero + 5, zero + 20], "count": 2, "delay": 0.5}
        job = Job(plant={"A": -0.2, "B": 0.2, "C": 1}, scenarios=scenarios, **SMALL)
        run_job(job, run := tmp_path / str(zero))
        tables = (rows_of(run / name) for name in ("front.csv", "baselines.csv"))
        found.append([float(row[name]) for rows in tables for row in rows for name in ("error", "effort")])
    assert found[0] == pytest.approx(found[1], rel=1e-4)


@pytest.mark.services
def test_the_baselines_are_within_five_percent_of_scipy(tmp_path):
    scenarios = {"duration": 30, "sample_time": 0.25, "saturation": [250, 350], "initial": 300, "noise": 0.05}
    scenarios |= {"target": [305, 320], "delay": 0.5, "disturbance": [-3, 3]}
    job = Job(
        plant={"A": -0.2, "B": 0.2, "C": 1},
        scenarios=scenarios,
        controller={"inputs": "pi"},
        epochs=4,
        workers=1,
    )
    run_job(job, tmp_path / "run")
    problem, rows = ControlProblem(job.task_options), rows_of(tmp_path / "run" / "baselines.csv")

    def penalised(numbers, most_effort):
        law = linear_law(
            problem.plant.indices(["error", "integral"]), np.exp(numbers[None, :2]), 300 + 10 * numbers[2]
        )
        error, effort = (
            problem.known_measures[name](under(problem, law)).mean() for name in ("error", "effort")
        )
        return error * (1 + 20 * max(effort / most_effort - 1, 0))

    for row in rows[len(rows) // 2 :: len(rows) // 4]:
        best = min(
            minimize(penalised, start, float(row["effort"]), "Nelder-Mead").fun
            for start in ([1, -1, 0.5], [0.1, -2, 1])
        )
        assert float(row["error"]) <= 1.05 * best


@pytest.mark.parametrize(
    ("error", "effort", "said"),
    [
        (
            2,
            10,
            "The baseline is better than the pick: its error is 50% lower, and it is no worse in effort.",
        ),
        (1, 10, "The baseline is as good as the pick, and simpler."),
        (
            0.8,
            10,
            "The pick is better than every baseline that is no worse in effort: its error is 20% lower.",
        ),
        (2, 1, "Neither is better in everything: no baseline matches the pick in effort."),
    ],
)
def test_the_verdict_on_the_baselines_is_plain(error, effort, said):
    pairs = [(1, 8), (3, 5), (0.5, 20)]
    baselines = [BaselineRecord(text="PID", row={"error": a, "effort": b}, response=[]) for a, b in pairs]
    loop = LoopRecord.model_construct(baselines=baselines if effort > 1 else baselines[:1])
    assert summary(loop, {"error": error, "effort": effort}, 0, "the pick").endswith(said)


@pytest.mark.parametrize(("ramps", "wanted"), [(False, [1, 1, 3, 3]), (True, [1, 2, 3, 3])])
def test_a_profile_moves_the_target(ramps, wanted):
    problem = problem_of(LAG, profile={"times": [0, 2], "targets": [1, 3], "ramps": ramps})
    assert problem.test.targets[[0, 10, 20, 60], 0, 0].tolist() == wanted


def test_overshoot_is_that_of_the_worst_step_in_a_profile():
    problem = problem_of(LAG, duration=30, profile={"times": [0, 10, 20], "targets": [1, 3, 2.5]})
    trajectory = under(problem, constant_law([0]))
    trajectory.signals[1:] = trajectory.targets[1:]
    trajectory.signals[[150, 250], 0] = [[3.2], [2.4]]
    assert problem.known_measures["overshoot"](trajectory) == pytest.approx(20)


def test_each_scenario_has_its_delay_each_sensor_its_noise_and_the_command_its_rate():
    plant = SPRING | {"states": ["position", "speed"]}
    problem = problem_of(plant, delay=[0.1, 0.4], noise={"position": 0.5}, rate_limit=2)
    trajectory = under(problem, constant_law([1]), with_feedback=True)
    assert np.bincount((trajectory.signals[:, 0] != 0).argmax(axis=0) - 1).tolist() == [0, 16, 16, 16, 16]
    assert (trajectory.feedback[:, :3] - trajectory.signals).std(axis=(0, 2)) == pytest.approx(
        [0, 0.5, 0], abs=0.02
    )
    assert trajectory.commands[:6, 0, 0] == pytest.approx([0.2, 0.4, 0.6, 0.8, 1, 1])


def test_the_margins_agree_with_a_frequency_response():
    """2 / (s + 1)^3 has a gain margin of 4 and a delay margin of 1.54 s. Sampling costs half a sample of each."""
    problem = problem_of(
        {"numerator": [1], "denominator": [1, 3, 3, 1]}, duration=60, sample_time=0.02, saturation=50
    )
    margins = find_margins(problem, Controller(proportional(problem, 2), problem.loop))
    assert (margins.gain.value, margins.delay.value) == pytest.approx((3.88, 1.53), rel=0.05)
    assert find_margins(problem, Controller(proportional(problem, 12), problem.loop)) is None


def test_evaluate_repeats_the_front_and_takes_other_scenarios(spring_run, command, tmp_path):
    front = RunFolder(spring_run).front()
    same = json.loads(command("evaluate", spring_run, "--format", "json"))
    assert same["measures"]["error"]["value"] == pytest.approx(front.rows[front.pick]["error"])
    (tmp_path / "far.toml").write_text("[scenarios]\nprofile = { times = [0, 3], targets = [4, -4] }")
    text = command("evaluate", spring_run, tmp_path / "far.toml")
    assert "The limit of 1.5 on worst_peak_x2 is broken: 64 of 64" in text and "margin" in text
    (tmp_path / "fast.toml").write_text("[scenarios]\nsample_time = 0.05")
    with pytest.raises(InputError, match=r"designed for a sample_time of 0\.1 s"):
        command("evaluate", spring_run, tmp_path / "fast.toml")


def test_the_python_export_is_the_whole_controller_and_the_others_say_what_they_lack(
    spring_run, command, tmp_path
):
    folder, module = RunFolder(spring_run), {}
    front, problem = folder.front(), ControlProblem(folder.given_job().task_options)
    exec(command("export", spring_run, "--format", "python"), module)
    trajectory, state = (
        problem.respond(front[front.pick], filter=front.rows[front.pick]["filter"]),
        module["State"](),
    )
    commands = [
        module["step"](state, {"y": y}, trajectory.targets[0, 0, 0]) for y in trajectory.signals[:, 0, 0]
    ]
    np.testing.assert_allclose(commands, trajectory.commands[:, :, 0], atol=1e-9)
    for format in ("sql", "markdown", "fll", "fcl", "fis"):
        text = (
            command("export", spring_run, "--format", format, "--out", path := tmp_path / f"a.{format}")
            + path.read_text()
        )
        assert all(words in text for words in ("sample time", "filter", "anti-windup"))
        if format.startswith("f"):
            assert fuzzycore.load(path).n_rules


@pytest.mark.parametrize(
    ("scenarios", "cause"),
    [
        ({"noise": {"z": 1}}, "sensor 'z'"),
        ({"delay": [0.3, 0.1]}, "lower end first"),
        ({"rate_limit": [1, 2]}, "2 values, but the plant has 1 input"),
        ({"profile": {"times": [1], "targets": [1]}}, "start at 0"),
        ({"profile": {"times": [0, 9], "targets": [1, 2]}}, "past the duration"),
        ({"profile": {"times": [0], "targets": [1]}, "target": 1}, "not both"),
    ],
)
def test_bad_scenarios_are_named(scenarios, cause):
    with pytest.raises(InputError, match=cause):
        problem_of(LAG, **scenarios)
