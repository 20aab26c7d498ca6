"""Plants as people have them: functions with helpers, systems of python-control, and Gymnasium's environments."""

import ctypes
import logging
import pickle
import subprocess

import cloudpickle
import control_plants
import gymnasium
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from fuzzycore import InputError
from fuzzycore.tasks.control.baselines import constant_law
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.task import Stage
from islands import Job, run_job
from islands.service.tasks.catalogue import load_task

SHORT = {"duration": 4, "sample_time": 0.1, "saturation": [0, 2], "count": 2}
SMALL = {"epochs": 1, "population": 8, "islands": 1, "workers": 1}
TANK = {"dynamics": control_plants.tank, "states": ["level", "inflow"]}


def held(plant, value, **scenarios):
    problem = ControlProblem(Job(plant=plant, scenarios=SHORT | scenarios).task_options)
    trajectory = problem.plant.respond(Controller(constant_law([value]), problem.loop), problem.training)
    return {name: values_of(trajectory)[:, 0] for name, values_of in problem.plant.series.items()}


def levels(area):
    def slope(t, x):
        return control_plants.tank(t, x, [1], {"area": area})

    return solve_ivp(slope, (0, 4), [0.5, 0.5], t_eval=np.linspace(0, 4, 41), rtol=1e-9).y[0]


@pytest.mark.services
def test_helpers_are_compiled_and_signals_are_computed(caplog):
    computed = {"volume": control_plants.stored, "head": "max(level, 0.6) * area + u"}
    with caplog.at_level(logging.WARNING):
        series = held(
            TANK | {"computed": computed, "outputs": "volume"}, 1, initial=0.5, parameters={"area": 3}
        )
    assert "cannot compile" not in caplog.text and list(series) == ["level", "inflow", "volume", "head", "u"]
    assert series["volume"] == pytest.approx(3 * levels(3), abs=1e-5)
    assert series["head"][1:] == pytest.approx(3 * np.maximum(levels(3), 0.6)[1:] + 1, abs=1e-5)


@pytest.mark.services
def test_nonlinear_systems_of_python_control_are_plants(monkeypatch):
    import control

    names = {"states": ["level", "inflow"], "inputs": 1, "outputs": ["centimetres", "level"]}
    system = control.nlsys(control_plants.tank, control_plants.gauge, **names, params={"area": 4})
    assert held(system, 1, initial=0.5)["centimetres"] == pytest.approx(100 * levels(4), abs=1e-3)
    sampled = control.nlsys(control_plants.halving, states=1, inputs=1, dt=0.1)
    assert held(sampled, 1)["x_0"][:4] == pytest.approx([0, 1, 1.6, 2])
    joined = control.series(
        control.ss(-1, 1, 1, 0), control.nlsys(None, lambda t, x, u, p: u**2, inputs=1, outputs=1)
    )
    with pytest.raises(InputError, match="top level of a module"):
        Job(plant=joined)
    monkeypatch.setattr(control_plants, "joined", joined, raising=False)
    assert held(joined, 1, duration=1.1, count=1)["y_0"][10] == pytest.approx((1 - np.exp(-1)) ** 2, abs=1e-5)


@pytest.mark.services
@pytest.mark.parametrize("timeout", [None, 30])
def test_a_plant_that_raises_for_some_controllers_fails_only_those(timeout, tmp_path, caplog):
    plant = {"dynamics": "control_plants:overflows", "states": ["level"]}
    job = Job(plant=plant, scenarios=SHORT | {"saturation": [0, 9]}, timeout=timeout, **SMALL)
    front, _ = run_job(job, tmp_path / "run")
    assert caplog.text.count("the tank overflows") == 1
    assert max(row["worst_peak_level"] for row in front.rows) <= 1.5
    task, rng = load_task(job), np.random.default_rng
    there, here = (
        each.start(4, Stage(), rng(0)).objectives for each in (pickle.loads(cloudpickle.dumps(task)), task)
    )
    np.testing.assert_array_equal(there, here)


@pytest.mark.services
def test_c_takes_the_measurements_in_the_users_order(command, tmp_path):
    plant, run = TANK | {"outputs": "inflow"}, tmp_path / "run"
    job = Job(
        plant=plant, scenarios=SHORT | {"rate_limit": 4}, controller={"inputs": ["pi", "level"]}, **SMALL
    )
    front, _ = run_job(job, run)
    source = command("export", run, "--format", "c")
    assert "enum { model_measured_level, model_measured_inflow };" in source
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC", "-xc", "-"]
    subprocess.run(["gcc", *flags, "-o", tmp_path / "loop.so", "-lm"], input=source.encode(), check=True)
    step, memory, value = ctypes.CDLL(str(tmp_path / "loop.so")).model_step, np.zeros(8), np.zeros(1)
    trajectory, target = ControlProblem(job.task_options).respond(front[front.pick]), np.ones(1)
    for states, wanted in zip(trajectory.states[:, :, 0].copy(), trajectory.commands[:, :, 0], strict=True):
        step(memory.ctypes, states.ctypes, target.ctypes, value.ctypes)
        assert value == pytest.approx(wanted)


@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", "MountainCar-v0", "Blackjack-v1"])
def test_a_models_predictions_earn_the_return_that_the_search_saw(name):
    task = load_task(Job(plant={"environment": name}, scenarios={"count": 1, "duration": 30}))
    problem, environment = task.problem, gymnasium.make(name, max_episode_steps=30)
    scenarios = problem.test.take([0, 1])
    for genome in task.fuzzy.start(6, Stage(), np.random.default_rng(0)).genomes:
        controller = task.fuzzy.result(genome)
        trajectory = problem.plant.respond(controller, scenarios)
        (observation, _), total, is_over, actions = (
            environment.reset(seed=int(scenarios.initial[0, 1])),
            0,
            False,
            [],
        )
        while not is_over:
            actions.append(action := controller.model.predict(np.array([observation], float)))
            observation, reward, *ends, _ = environment.step(
                int(action[0]) if problem.plant.choices else action
            )
            total, is_over = total + reward, any(ends)
        assert problem.known_measures["return"](trajectory)[1] == pytest.approx(total, abs=1e-3)
        assert trajectory.commands[: len(actions), 0, 1] == pytest.approx(np.ravel(actions), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "mirrored"), [("Pendulum-v1", [False, True, True]), ("MountainCarContinuous-v0", None)]
)
def test_rules_are_symmetric_only_where_the_environment_is(name, mirrored):
    plant = ControlProblem(Job(plant={"environment": name}, scenarios={"count": 2}).task_options).plant
    assert ([plant.is_signed(each) for each in plant.signals] if plant.symmetric else None) == mirrored


@pytest.mark.services
def test_an_environment_is_searched_shown_evaluated_and_reported(command, tmp_path):
    (tmp_path / "job.toml").write_text(
        '[plant]\nenvironment = "CartPole-v1"\n[scenarios]\ncount = 2\nduration = 60'
    )
    run = tmp_path / "run"
    text = command("control", tmp_path / "job.toml", "--out", run, "--evaluations", 400, "--workers", 1)
    assert ["the", "pick", "60"] in [line.split()[:3] for line in text.splitlines()]
    assert "steps more delay" in command("evaluate", run) and command("report", run)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"plant": {"environment": "CartPol-v1"}}, "Did you mean: `CartPole`"),
        (
            {"plant": {"environment": "CartPole-v1"}, "scenarios": {"saturation": 1}},
            "saturation does not apply",
        ),
        ({"plant": TANK | {"computed": {"a": "levl * 2"}}, "scenarios": SHORT}, "Did you mean 'level'"),
        (
            {"plant": TANK | {"computed": {"a": "__import__('os')"}}, "scenarios": SHORT},
            "function '__import__'",
        ),
        (
            {"plant": {"numerator": 1, "denominator": [1, 1], "computed": {"a": "y"}}},
            "does not take computed",
        ),
    ],
)
def test_bad_plants_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        load_task(Job(**options))
