"""Learning and tuning, and what a search makes of them."""

import csv
import io
import json
from types import SimpleNamespace

import numpy as np
import pytest

import fuzzycore
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.simulated import Simulated
from fuzzycore.tasks.task import Parents, Stage
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.service.job import make_job
from islands.service.tasks.catalogue import load_task

TWO_TANKS = {
    "plant": {"A": [[-1, 0.3], [0.2, -2]], "B": [[1, 0], [0, 2]], "C": [[1, 0], [0, 1]]},
    "scenarios": {"duration": 4, "sample_time": 0.05, "saturation": 5, "count": 2},
}


def hand_written(**options):
    words = ["negative", "zero", "positive"]
    system = fuzzycore.System().input("e", (-1, 1), words).input("sum", (-1, 1), words)
    system = system.output("u", (-24, 24), **options)
    for first, error in enumerate(words):
        for second, integral in enumerate(words):
            said = words[np.sign(first + second - 2) + 1] if options else 12 * (first + second - 2)
            system = system.rule(f"IF e is {error} AND sum is {integral} THEN u is {said}")
    return system.model()


def searched(**options):
    job = make_job({"workers": 1, "epochs": 2, "generations": 2, "population": 8} | options)
    coordinator = Coordinator(job.search_options, load_task(job))
    search(coordinator)
    front = coordinator.front()
    return coordinator, front, list(csv.DictReader(io.StringIO(front.files["baselines.csv"])))


@pytest.mark.parametrize(
    "options",
    [
        {"plant": "dc-motor", "controller": {"symmetric": True}},
        {"plant": "hvac", "max_rules": 4},
        {"plant": "building", "scenarios": {"duration": 1}},
        pytest.param(TWO_TANKS, marks=pytest.mark.services),
    ],
)
def test_the_search_scores_the_model_that_it_prints(options):
    task, rng = load_task(make_job(options)), np.random.default_rng(0)
    search, problem, (lower, upper) = task.fuzzy, task.problem, task.fuzzy.bounds()
    search.evaluator = SimpleNamespace(evaluate=lambda controllers: Simulated(np.zeros((1, 3))))
    (genes,) = search.start(1, Stage(), rng).genomes
    for step in range(600):
        parents = Parents(genes[None], search.start(1, Stage(), rng).genomes, np.zeros(1))
        children = search.vary(parents, np.zeros((1, 3)), Stage(), rng)
        (genes,) = (
            search.score(rng.uniform(lower, upper)[None], Stage()) if step % 120 == 119 else children
        ).genomes
        assert (lower <= genes).all() and (genes <= upper).all()
        if step % 30 == 29:
            made = search.result(genes)
            model = made.model
            assert (made.rules, made.conditions) == (model.n_rules, model.n_conditions)
            assert made.rules <= search.encoding.max_rules
            amounts = [each.term.parameters[0] for rule in model.rules for each in rule.conclusions]
            assert np.abs([0, *amounts, *(rule.weight for rule in model.rules)]).max() <= np.ptp(
                problem.loop.saturation
            )
            trajectory = problem.plant.respond(made, problem.training, with_feedback=True)
            rows = trajectory.feedback[:, problem.plant.indices(model.columns), 0]
            wanted = np.clip(model.infer(rows).scores.T, *problem.loop.saturation.T)
            assert trajectory.commands[:, :, 0] == pytest.approx(wanted, abs=1e-9)


def test_a_symmetric_controller_mirrors_its_command():
    learning = load_task(make_job({"plant": "dc-motor", "controller": {"symmetric": True}})).fuzzy
    rng = np.random.default_rng(1)
    model, rows = (
        learning.result(learning.encoding.repaired(rng.uniform(*learning.bounds())[None])[0]).model,
        rng.normal(0, 0.3, (50, 3)),
    )
    assert model.predict(rows).any() and model.predict(rows) == pytest.approx(-model.predict(-rows))


def test_the_filter_is_tuned_unless_it_is_given():
    _, front, baselines = searched(plant="dc-motor", scenarios={"count": 2})
    assert len({row["filter"] for row in front.rows}) > 1
    assert all(row["model"].endswith(f"filter {float(row['filter']):g} s") for row in baselines)
    _, front, _ = searched(plant="dc-motor", scenarios={"count": 2}, controller={"filter": 0.05}, epochs=1)
    assert "filter" not in front.header and set(json.loads(front.files["loop.json"])["filters"]) == {0.05}


def test_diverging_controllers_are_counted_and_never_on_the_front():
    coordinator, front, baselines = searched(
        plant={"numerator": [1], "denominator": [1, -2]},
        scenarios={"duration": 10, "sample_time": 0.05, "saturation": 20, "count": 2},
    )
    statistics = coordinator.state.island_statistics[:3]
    assert sum(each.failures for each in statistics) > 0.3 * sum(each.evaluations for each in statistics)
    assert baselines and len(front)
    for model, row in zip(front, front.rows, strict=True):
        assert np.abs(coordinator.task.problem.respond(model, filter=row["filter"]).signals).max() < 10


def test_baselines_get_the_same_budget_and_test_scenarios_steer_nothing():
    coordinator, front, _ = searched(plant="dc-motor", islands=4)
    counts = [each.evaluations for each in coordinator.state.island_statistics]
    assert len(counts) == 8 and sum(counts[4:]) == sum(counts[:4]) - coordinator.task.setup_evaluations
    problem = coordinator.task.problem
    problem.test = problem.plant.draw(Sampler(8, 99))
    coordinator.task._results = None
    again = coordinator.front()
    assert (again.results, again.pick) == (front.results, front.pick) and again.rows != front.rows


@pytest.mark.services
@pytest.mark.parametrize("options", [{}, {"terms": ["negative", "zero", "positive"], "resolution": 50}])
def test_tuning_keeps_the_rules_and_beats_the_given_controller(options):
    given = hand_written(**options)
    coordinator, front, baselines = searched(
        plant="dc-motor", tune=given, controller={"inputs": "pi"}, scenarios={"count": 2}, population=8
    )
    assert [rule.premise_text(lambda each: each.words) for rule in front[0].rules] == [
        rule.premise_text(lambda each: each.words) for rule in given.rules
    ]
    assert baselines[0]["model"] == "as given"
    assert min(row["error"] for row in front.rows) < 0.7 * float(baselines[0]["error"])
    tuner, rows = coordinator.task.fuzzy.tuner, np.random.default_rng(0).uniform(-1, 1, (20, 2))
    assert tuner.model(np.zeros(len(tuner.lower))).predict(rows) == pytest.approx(given.predict(rows))


def test_the_building_runs_with_sixteen_objectives():
    coordinator, front, baselines = searched(
        plant="building",
        objectives=["drift_*", "acceleration_*"],
        scenarios={"duration": 1, "count": 2},
        front_size=24,
    )
    assert len(coordinator.task.objectives) == 16 and set(coordinator.task.objectives) < set(front.header)
    assert {row["model"].split(":")[0] for row in baselines} == {"dampers off", "dampers on", "clipped LQR"}


def test_the_worst_scenario_can_be_an_objective():
    task = load_task(make_job({"plant": "hvac", "objectives": ["effort", "worst_effort"]}))
    mean, worst = task.start(8, Stage(1), np.random.default_rng(0)).objectives.T
    assert (worst >= mean).all() and (worst > 1.2 * mean).any()
