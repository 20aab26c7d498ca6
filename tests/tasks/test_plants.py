"""The loop against SciPy and against values worked out elsewhere."""

import logging

import numpy as np
import pytest
from scipy import signal
from scipy.integrate import solve_ivp

from fuzzycore import InputError
from fuzzycore.model.model import Model
from fuzzycore.tasks.control import measures
from fuzzycore.tasks.control.baselines import constant_law
from fuzzycore.tasks.control.loop import Trajectory
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller
from islands.service.job import make_job
from islands.service.tasks.catalogue import load_task

LAG = {"numerator": [1], "denominator": [1, 1]}
SHORT = {"duration": 2, "saturation": 5, "count": 2}


def problem_of(plant, **scenarios):
    return ControlProblem(make_job({"plant": plant, "scenarios": scenarios}).task_options)


def held(problem, value, scenarios=None):
    return problem.plant.respond(
        Controller(constant_law([value]), problem.loop), scenarios or problem.training
    )


def function(name):
    return {"dynamics": f"control_plants:{name}", "states": ["level"]}


def test_the_motor_gives_the_worked_values_and_feels_its_load():
    problem = problem_of(
        "dc-motor", parameters={"J": 0.01, "b": 0.1}, disturbance=0.01, disturbance_time=8, duration=16
    )
    speed = held(problem, 1).signals[:, 0, 0]
    assert speed[[100, 800]] == pytest.approx([0.08304, 0.0999], rel=1e-4)
    assert speed[-1] == pytest.approx(0, abs=1e-6)  # 1 V holds exactly this torque at a standstill


def test_a_delayed_transfer_function_agrees_with_scipy():
    top, bottom = [0.5, 2, 1, 30], [2, 9, 40, 30]
    problem = problem_of(
        {"numerator": top, "denominator": [2, "4.5 * a", 40, 30]}, **SHORT, delay=0.1, parameters={"a": 2}
    )
    output = held(problem, 1).signals[:, 0, 0]
    assert not output[:21].any()
    assert output[21:] == pytest.approx(signal.step((top, bottom), T=np.arange(381) * 0.005)[1][1:], abs=1e-7)


def test_systems_of_python_control_are_plants():
    import control

    system = control.tf([2], [1, 3, 2])
    first, second = (
        held(problem_of(each, **SHORT), 1).signals[:, 0, 0] for each in (system, control.ss(system))
    )
    assert first == pytest.approx(second) and first[200] == pytest.approx((1 - np.exp(-1)) ** 2)
    for sampled in (control.c2d(system, 0.1), control.ss(control.c2d(system, 0.05))):
        output = held(problem_of(sampled, **SHORT, sample_time=0.1), 1).signals[:, 0, 0]
        assert output == pytest.approx(first[::20])
    with pytest.raises(InputError, match="whole periods"):
        problem_of(control.c2d(system, 0.03), **SHORT, sample_time=0.1)


def test_the_room_agrees_with_scipy():
    problem = problem_of("hvac", parameters={"To": 2}, disturbance=0, duration=86400, count=1)

    def slope(t, x):
        outdoors = 2 + 5 * np.cos((t // 300 / 12 - 15) * np.pi / 12)
        flow = 600 * (x[1] - x[0])
        return (60 * (outdoors - x[0]) + flow + 2000) / 1e6, (100 * (outdoors - x[1]) - flow) / 20e6

    air = solve_ivp(slope, (0, 86400), [18, 18], t_eval=np.arange(289) * 300, max_step=100).y[0]
    trajectory = held(problem, 2)
    assert trajectory.signals[:, 0, 0] == pytest.approx(air, abs=2e-3)
    wanted = {"error": np.maximum(20 - air[96:216], 0).sum() / 12, "effort": 48}
    assert {name: problem.plant.measures[name](trajectory)[0] for name in wanted} == pytest.approx(
        wanted, abs=0.02
    )


@pytest.mark.parametrize(("dampers", "volts", "roof"), [(0, 0, 218.1), (20, 0, 207.3), (20, 5, 22.4)])
def test_the_building_gives_the_worked_values(dampers, volts, roof):
    problem = problem_of("building", parameters={"k": 3.404e8, "dampers": dampers}, duration=6, count=1)
    ground = 0.5 * np.sin(5.79 * (np.arange(601) + 0.5) * 0.01)
    trajectory = held(problem, volts, problem.training._replace(disturbances=ground.reshape(-1, 1, 1)))
    assert np.abs(trajectory.signals[:, 0].sum(axis=1)).max() == pytest.approx(roof, rel=3e-3)
    drift, sway, force = trajectory.signals.transpose(1, 0, 2)[
        problem.plant.indices(["drift", "sway", "force"])
    ]
    assert sway[:, 3] == pytest.approx(drift.sum(axis=1))
    assert problem.plant.measures["drift_2"](trajectory) == np.abs(drift[:, 1]).max()
    assert problem.plant.measures["effort"](trajectory) == pytest.approx(
        np.mean(np.abs(force).sum(axis=1) ** 2) ** 0.5
    )


def test_the_search_meets_the_corners_and_they_hardly_move_a_mean():
    sampler = Sampler(10, 0, corners=True)
    first, fixed, second = sampler.across([(0, 10), (3, 3), (-1, 1)])
    assert sorted(first[:10].astype(int)) == list(range(10)) and (fixed == 3).all()
    assert set(zip(first[10:], second[10:], strict=True)) == {(0, -1), (0, 1), (10, -1), (10, 1)}
    assert sampler.weights.sum() == pytest.approx(1) and sampler.weights[10:].sum() < 0.05


@pytest.mark.parametrize("name", ["lag", pytest.param("interpreted_lag", marks=pytest.mark.services)])
def test_a_function_agrees_with_scipy_compiled_or_not(name, caplog):
    with caplog.at_level(logging.WARNING):
        trajectory = held(problem_of(function(name), **SHORT, sample_time=0.05, parameters={"tau": 0.5}), 1)
    wanted = solve_ivp(
        lambda t, x: 2 * (1 + np.sin(t) - x), (0, 2), [0], t_eval=np.linspace(0, 2, 41), rtol=1e-9, atol=1e-9
    )
    assert trajectory.signals[:, 0, 0] == pytest.approx(wanted.y[0], abs=1e-5)
    assert ("cannot compile" in caplog.text) == (name != "lag")


@pytest.mark.services
def test_a_plant_that_stiffens_gets_a_finer_step():
    job = make_job({"plant": function("stiffens"), "scenarios": SHORT | {"sample_time": 0.05, "target": 0.1}})
    assert held(load_task(job).problem, 5).signals[-1, 0, 0] == pytest.approx(0.1176, abs=1e-3)


def test_measures_on_a_response_worked_by_hand():
    output = np.array([0, 0.4, 1, 2.4, 2.1, 2, 2, 2, 2, 1.9, 1.9]).reshape(-1, 1, 1)
    commands = np.array([3.0, 1, 2, 2, 2, 2, 2, 2, 2, 2, 9]).reshape(-1, 1, 1)
    trajectory = Trajectory(output, commands, np.full((11, 1, 1), 2.0), 0.5, np.zeros(1))
    plain = (measures.iae, measures.steady_state_error, measures.travel, measures.energy, measures.chatter)
    assert [each(trajectory)[0] for each in plain] == pytest.approx([2.125, 0.1, 6, 21, 0.2])
    steps = (measures.overshoot, measures.rise_time, measures.settling_time)
    holds = [measures.Hold(0, 0, 8)]
    assert [measures.worst_hold(trajectory, each, holds)[0] for each in steps] == pytest.approx([20, 1, 2.5])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"plant": {"numerator": [1, 2, 3], "denominator": [0, 1, 1]}}, "improper"),
        (
            {"plant": {"A": [[0, 1], [-1, -1]], "B": [0, 1, 2], "C": [1, 0]}},
            "B is 3 by 1, and must be 2 by 1",
        ),
        ({"plant": {"A": [[0, 1], [-1]], "B": [0, 1], "C": [1, 0]}}, "rows of A differ"),
        ({"plant": {"numerator": [1], "denominator": [0.0001, 1]}}, "too coarse.*0.0001 s"),
        (
            {
                "plant": {"numerator": [1], "denominator": [1, 1001, 1000]},
                "scenarios": SHORT | {"step": 0.005},
            },
            "step of 0.005 s is too coarse",
        ),
        ({"plant": function("broken")}, "broken raised RuntimeError: the valve table is missing"),
        pytest.param(
            {"plant": function("breaks_later")},
            "Every candidate failed.*raised ValueError: the tank ran dry",
            marks=pytest.mark.services,
        ),
        ({"plant": function("too_long")}, "2 derivatives for 1 states"),
        ({"plant": {"numerator": ["K"], "denominator": [1, 1]}}, "scenarios.parameters"),
        ({"plant": {"numerator": [1]}}, "numerator and denominator"),
        ({"plant": "dc-moter"}, "Did you mean 'dc-motor'"),
        ({"plant": "hvac", "scenarios": {"target": 1}}, "target does not apply"),
        ({"scenarios": {}}, "needs scenarios.duration"),
        ({"scenarios": SHORT | {"delay": 0.0123}}, "whole number of samples"),
        ({"scenarios": SHORT | {"sample_time": 1e-9}}, "limit is 100,000"),
        ({"scenarios": SHORT | {"nois": 1}}, "Did you mean 'noise'"),
        ({"objectives": ["error", "overshot"]}, "Did you mean 'overshoot'"),
        ({"controller": {"inputs": ["eror"]}}, "Did you mean 'error'"),
        ({"tune": Model("u", (), (0.0,), (), (), link="log")}, "rules multiply"),
        ({"folds": 3}, "does not take folds"),
        ({"task": "regression"}, "regression does not take plant"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        load_task(make_job({"plant": LAG, "scenarios": SHORT} | options))


@pytest.mark.parametrize("plant", ["building", "hvac", "dc-motor"])
def test_a_scenario_responds_alone_as_it_does_among_others(plant):
    problem = problem_of(plant, count=3, **{"duration": 1} if plant == "building" else {})
    among, alone = (held(problem, 1, each) for each in (problem.training, problem.training.take([2])))
    assert alone.signals == pytest.approx(among.signals[..., 2 :: len(problem.training.weights)])
