"""Which of the confirmed rules are listed: every pattern, and each only once."""

import numpy as np
import polars as pl
import pytest

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.tasks.mining.finding import Finding, memberships
from fuzzycore.tasks.mining.records import TableRecords
from islands import FuzzyRuleMiner, FuzzySubgroupMiner


def baskets_with(patterns):
    """The last item of each pattern follows the others four times in five."""
    rng = np.random.default_rng(0)
    bought = rng.random((6000, 100)) < np.where(np.arange(100) < 90, 0.02, 0.2)
    for *causes, effect in patterns:
        bought[:, causes] |= (len(causes) > 1) & (rng.random((len(bought), len(causes))) < 0.12)
        bought[:, effect] |= bought[:, causes].all(axis=1) & (rng.random(len(bought)) < 0.8)
    return [list(map(str, np.flatnonzero(row))) for row in bought]


PAIRS = [(at, at + 40) for at in range(40)]


@pytest.mark.parametrize(
    ("patterns", "max_rules"),
    [
        (PAIRS, None),
        (PAIRS, 200),
        ([(at % 5, at + 5) for at in range(40)], 200),
        ([(at, at + 25, at + 50) for at in range(25)], 200),
    ],
    ids=["pairs", "pairs with room", "five items bring eight each", "triples"],
)
def test_every_planted_pattern_is_listed(patterns, max_rules):
    miner = FuzzyRuleMiner(baskets=True, max_rules=max_rules, random_state=0).fit(baskets_with(patterns))
    found = [
        (*sorted(int(each.variable.name) for each in rule.conditions), int(rule.conclusion.variable.name))
        for rule in miner.front_
    ]
    assert set(patterns) <= set(found)
    assert len(found) == len(set(found)) <= (max_rules or len(patterns))
    assert max(map(max, found)) < 90


def greatest_overlap(rows):
    both = rows.T.astype(float) @ rows
    return np.tril(both / (rows.sum(axis=0) + rows.sum(axis=0)[:, None] - both), -1).max()


@pytest.mark.parametrize("miner", [FuzzyRuleMiner, FuzzySubgroupMiner])
def test_no_rule_has_nearly_the_rows_of_another(miner):
    """Trips whose distance, fare and total go together, so that many wordings pick the same rows."""
    rng = np.random.default_rng(0)
    distance, is_card = rng.lognormal(size=3000), rng.random(3000) < 0.7
    fare = 3 + 2 * distance * rng.normal(1, 0.1, 3000)
    tip = is_card * fare * rng.uniform(0.1, 0.3, 3000)
    columns = {"distance": distance, "fare": fare, "tip": tip, "total": fare + tip}
    table = pl.DataFrame(columns | {"payment": np.where(is_card, "card", "cash")})
    found = miner(random_state=0).fit(table, "tip")
    covered = found.transform(table) > 0.5
    conclusions = [Finding((rule.conclusion,), rule.conclusion) for rule in found.front_]
    concluded = memberships(conclusions, TableRecords(Table(table))) > 0.5
    assert len(found.front_) >= 3
    assert greatest_overlap(covered) < 0.8 and greatest_overlap(covered & concluded) < 0.8
