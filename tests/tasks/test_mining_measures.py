"""The kernels, beside worked values and plain references."""

from itertools import combinations

import moocore
import numpy as np
import pytest
from scipy.stats import hypergeom
from sklearn.datasets import load_iris

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Rule
from fuzzycore.model.variable import Variable, partition
from fuzzycore.tasks.mining.catalogue import Catalogue, attributes_of
from fuzzycore.tasks.mining.confirmation import holm
from fuzzycore.tasks.mining.encoded_rows import EncodedRows
from fuzzycore.tasks.mining.fisher import fisher
from fuzzycore.tasks.mining.partitions import suitability
from fuzzycore.tasks.mining.records import TableRecords
from fuzzycore.tasks.mining.wording import Wording
from islands import FuzzyRuleMiner
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.service.job import Job
from islands.service.tasks.mining import associations_in


def measured(variables, columns, then, condition):
    axes = [attributes_of(variable)[0] for variable in variables]
    catalogue = Catalogue(axes)
    positions = np.array(
        [axis.positions(column) for axis, column in zip(axes, columns, strict=True)], np.float32
    )
    rows = EncodedRows(catalogue, positions)
    rule = [
        Wording(catalogue, [rows], ["width"]).named([name], "column").argmax() for name in (then, condition)
    ]
    return rows.measure(np.array([rule]))


def test_worked_measures():
    variables = [Variable(name, name, "category", categories=("no", "yes")) for name in "ac"]
    row = np.arange(100)
    found = measured(variables, [1.0 * (row < 20), 1.0 * ((row >= 4) & (row < 44))], "c=yes", "a=yes")
    assert np.r_[found.support, found.confidence, found.lift, found.unusualness] == pytest.approx(
        [0.16, 0.8, 2, 0.08]
    )


def test_the_published_unusualness_on_iris():
    iris = load_iris()
    width = Variable("width", "width", terms=partition([0.1, 1.3, 2.5], ("low", "medium", "high")))
    kind = Variable("kind", "kind", "category", categories=tuple(iris.target_names))
    found = measured([width, kind], [iris.data[:, 3], iris.target], "kind=virginica", "width=high")
    assert np.r_[found.covers / 150, found.unusualness] == pytest.approx([0.193333, 0.128889], abs=1e-6)


@pytest.mark.parametrize("partitions", ["quantiles", "learned"])
def test_figures_and_memberships_follow_from_the_printed_rules(planted, partitions):
    table = planted.select("heat", "speed", "age", "line", "cost", "fault")
    miner = FuzzyRuleMiner(partitions=partitions, max_rules=6, random_state=0).fit(table)

    def degree(conditions):
        each = [
            Model("y", (), (0.0,), (Rule((one,), "y", None, 1.0),), tuple(table.columns))
            for one in conditions
        ]
        return np.min([np.ones(len(table)), *(model.predict(table) for model in each)], axis=0)

    assert len(miner.front_) > 2
    for rule, row, given in zip(miner.front_, miner.front_.rows, miner.transform(table).T, strict=True):
        a, c = degree(rule.conditions), degree([rule.conclusion])
        both = np.minimum(a, c).mean()
        assert given == pytest.approx(a, abs=1e-5)
        expected = [both, both / a.mean(), both / a.mean() / c.mean(), (a > 0.50001).sum()]
        assert [row[name] for name in ("support", "confidence", "lift", "covers")] == pytest.approx(
            expected, 1e-4
        )
        for fewer in map(degree, combinations(rule.conditions, len(rule.conditions) - 1)):
            assert row["confidence"] > np.minimum(fewer, c).sum() / fewer.sum()


def test_the_search_recovers_the_enumerated_front(planted):
    job = Job(task="associations", longest_rule=2, workers=1)
    table = planted.select("heat", "speed", "age", "line", "cost", "fault").head(900)
    task, _ = associations_in(TableRecords(Table(table)), job.task_options)
    pairs = list(combinations(range(len(task.catalogue)), 2))
    rules = np.array([(then, *pair) for then in task.conclusions for pair in pairs], float)
    coordinator = Coordinator(job.search_options, task)
    search(coordinator)
    found, best = (
        moocore.hypervolume(moocore.filter_dominated(task.spread(members.objectives)), ref=[0, 0, 0, 4])
        for members in (coordinator.state.archives[0].members, task.score(rules, None))
    )
    assert 0.99 * best <= found <= best * (1 + 1e-9)


def test_fishers_test_agrees_with_scipy():
    counts = np.array(
        [[20, 16, 100, 40], [5, 5, 9, 5], [3000, 1600, 200_000, 100_000], [20, 8, 100, 40]], float
    )
    found = np.empty(len(counts))
    fisher(counts, found)
    rows, hits, wider, wider_hits = counts[:3].T
    assert found == pytest.approx([*hypergeom.sf(hits - 1, wider, wider_hits, rows), 1], rel=1e-6)


def test_holms_correction():
    p_values = np.array([0.04, 0.01, 0.03])
    assert holm(p_values, np.ones(3)) == pytest.approx([0.06, 0.03, 0.06])
    assert holm(p_values, np.array([8.0, 1, 1])) == pytest.approx([0.05, 0.05, 0.05])


def test_suitability():
    centres, widths = np.tile([0.0, 1, 2], (3, 1)), np.array([[1.0] * 3, [0.25] * 3, [1.5] * 3])
    # Even; half of the range uncovered; and neighbours that overlap by 2 where 1.5 is allowed.
    assert suitability(centres, widths, 0, 2) == pytest.approx([1, 2, 1 + 2 / 3])
