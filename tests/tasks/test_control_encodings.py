"""The genomes of learned and tuned controllers, and those of format version 1, on values worked out on paper."""

import numpy as np
import pytest

import fuzzycore
from fuzzycore.encoding.layout import CONDITIONS, split
from fuzzycore.model.term import Term
from fuzzycore.tasks.control.learning.encoding import AdditiveRule, ControllerEncoding, RuleBase
from fuzzycore.tasks.control.tuning.tuner import ScaleTuner
from fuzzycore.tasks.control.tuning.version_1 import from_version_1
from fuzzycore.tasks.task import Stage
from islands.service.job import make_job
from islands.service.tasks.catalogue import load_task

TWO_LAGS = {
    "plant": {"A": [[-1, 0], [0, -2]], "B": [[1, 0], [0, 2]], "C": [[1, 0], [0, 1]]},
    "scenarios": {"duration": 1, "sample_time": 0.1, "saturation": 5, "count": 1},
}


def tsk():
    terms = [Term("low", "gaussian", (-1.0, 0.7)), Term("high", "sigmoid", (1.0, 3.0))]
    system = fuzzycore.System().input("change", (-3, 3), ["a", "b"]).input("error", (-2, 2), terms)
    system = (
        system.input("integral").output("u").rule("IF error is low THEN u is 10 * error + 5 * integral + 1")
    )
    return system.rule("IF error is high THEN u is 20 * error + 9 * integral + 3").model()


def test_a_rule_base_is_packed_into_the_shared_layout_and_comes_back():
    encoding = ControllerEncoding(np.array([[-1.0, 1.0], [0.0, 24.0]]), 2, 3, 2, 0)
    peaks = np.array([[0.9, 0.5, 0.1, 0, 0.2, 0.4, 0.6], np.linspace(0, 1, 7)])
    rules = [
        ({1: (2, 4), 0: (4, 6)}, [0.5, -1]),
        ({0: (0, 6)}, [1, 1]),
        ({0: (4, 6), 1: (2, 4)}, [0.25, 0.3]),
    ]
    base = RuleBase(
        [AdditiveRule(each, np.array(own)) for each, own in rules], np.array([0.1, -0.2]), peaks, 0.3
    )
    (genome,) = encoding.repaired(encoding.pack(base)[None])
    slots = split(encoding.space, genome[:-2])[1]
    assert slots[:, CONDITIONS : CONDITIONS + 4].tolist() == [[1, 8 * 4 + 6, 2, 8 * 2 + 4], [0] * 4, [0] * 4]
    (rule,) = (back := encoding.unpack(genome)).rules
    assert rule.conditions == {0: (4, 6), 1: (2, 4)} and rule.amounts == pytest.approx([0.75, -0.7])
    assert back.defaults == pytest.approx([0.1, -0.2]) and back.filter == 0.3
    assert back.peaks == pytest.approx(peaks)
    assert encoding.peak_values(back.peaks)[1] == pytest.approx(np.linspace(0, 24, 7))


def test_a_learned_controller_of_version_1_keeps_its_rules_and_its_gains():
    """Two rule slots on one input, of which the second is on. A gene of 0.9 for a peak stands for the input's range."""
    controller = {"inputs": ["y1_error"], "ranges": {"y1_error": [-2, 2]}}
    task = load_task(make_job(TWO_LAGS | {"controller": controller, "max_rules": 2}))
    peaks, amounts = [0, 0, 0, 0, 0.9, 1, 1], [0.9, 0.9, 1, 0]
    stored = np.array([[0.5, 0.5, *peaks, *amounts, 0, 1, 0, 0.5, 4 / 6, 1, 0.5]])
    (model,) = (each.model for each in task.front_of(0, task.score(task.migrated(stored, Stage()), Stage())))
    assert model.n_rules == 2
    # It gave 40 for each unit of error, up to 80. An amount now ends at the command's range of 10.
    expected = np.outer([-10, -4, 0, 4, 10], [1, -1])
    assert model.predict(np.array([[-3.0], [-0.1], [0], [0.1], [3]])) == pytest.approx(expected, rel=0.03)


def test_a_baseline_of_version_1_keeps_its_genes_and_has_bounds_of_its_own():
    task, stored = load_task(make_job(TWO_LAGS)), np.random.default_rng(0).random((2, 400))
    genes = len(task.baseline.lower)
    migrated = task.migrated(stored, Stage(1))[:, -genes:]
    assert (migrated[:, :-2] == stored[:, : genes - 2]).all()
    assert task.baseline.controller(migrated[0]).text.startswith("PID: 0 ")
    assert [set(ends[-genes:]) for ends in task.bounds()] == [{0}, {1}]


def test_a_tuned_controller_of_version_1_keeps_its_gains_and_shifts():
    """Each variable has a gain, a widening and its breakpoints: the unused input 2, error 4, integral 1 and u 2."""
    tuner = ScaleTuner(tsk(), {"change", "error", "integral"}, symmetric=False)
    stored = np.full((1, 4 + 6 + 3 + 4), 0.5)
    stored[0, :4], stored[0, 4:6], stored[0, 8], stored[0, 13] = 0, (0.75, 1), 1, 0.25
    tuned = tuner.model(from_version_1(tuner, stored)[0])
    low, high = tuned.variables[0].terms
    assert low.parameters == pytest.approx((-10, 14))
    assert high.parameters == pytest.approx((10 * (1 + 0.45), 3 / 20))
    assert tuned.rules[0].conclusions[0].term.parameters == pytest.approx((0.1, 10 / 10 / 10, 5 / 10))


def test_gains_are_multiplied_into_the_terms():
    given, rows = tsk(), np.random.default_rng(0).uniform(-1, 1, (20, 3))
    tuner = ScaleTuner(given, {"error", "integral"}, symmetric=False)
    point = np.zeros(len(tuner.lower))
    assert tuner.model(point).rules == given.rules
    point[[tuner.gain_genes[name] for name in ("error", "integral", "u")]] = 0.5, -0.5, 1
    assert tuner.model(point).predict(rows * [1, 10, 0.1]) == pytest.approx(100 * given.predict(rows))


def test_symmetric_tuning_keeps_a_controller_odd():
    system = fuzzycore.System().input("error", (-1, 1), list("abcde")).output("u")
    for term, value in zip("abcde", (-9, -2, 0, 2, 9), strict=True):
        system = system.rule(f"IF error is {term} THEN u is {value}")
    rows = np.linspace(0, 3, 30)[:, None]
    for symmetric in (True, False):
        tuner = ScaleTuner(system.model(), {"error"}, symmetric)
        tuned = tuner.model(np.random.default_rng(0).uniform(tuner.lower, tuner.upper))
        assert np.allclose(tuned.predict(rows), -tuned.predict(-rows)) == symmetric
