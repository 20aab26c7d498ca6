"""What the Python classes find, and what they must not."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

from fuzzycore import InputError
from islands import FuzzyRuleMiner, FuzzySubgroupMiner

ROOT = Path(__file__).parents[2]


def names(rule):
    return {condition.variable.name for condition in (*rule.conditions, rule.conclusion)}


def test_planted_rules_are_found_and_noise_is_not(planted):
    found = [names(rule) for rule in FuzzyRuleMiner(random_state=0).fit(planted).front_]
    assert {"heat", "speed", "fault"} in found and {"age", "cost"} in found
    assert any({"line", "fault"} <= each for each in found)
    assert not any(name.startswith("noise") for each in found for name in each)


def test_no_rule_joins_columns_that_restate_each_other(planted, caplog):
    restated = {"fahrenheit": pl.col("heat") * 1.8 + 32, "sound": pl.col("fault") == "no"}
    table = planted.select("heat", "speed", "fault", **restated)
    found = [names(rule) for rule in FuzzyRuleMiner(random_state=0).fit(table).front_]
    assert found and not any({"heat", "fahrenheit"} <= each or {"fault", "sound"} <= each for each in found)
    assert "'heat' restates 'fahrenheit'" in caplog.text
    assert FuzzyRuleMiner(antecedents=["fault"], consequents=["sound"], random_state=0).fit(table).front_


def test_subgroups_are_different_and_best_first(planted):
    miner = FuzzySubgroupMiner(random_state=0).fit(planted, "fault")
    faulty = [at for at, rule in enumerate(miner.front_) if rule.conclusion.words == "fault is yes"]
    assert names(miner.front_[faulty[0]]) == {"heat", "speed", "fault"}
    assert "IF line is b or f THEN fault is yes" in miner.rules_["rule"]
    assert "fault is no" in miner.rules_["conclusion"]
    assert miner.rules_["unusualness"].is_sorted(descending=True)
    inside = miner.transform(planted)[:, faulty].T > 0.5
    assert all((a & b).sum() < 0.55 * (a | b).sum() for at, a in enumerate(inside) for b in inside[:at])


def test_a_numeric_target_has_high_and_low_subgroups(planted):
    table = planted.to_pandas()
    miner = FuzzySubgroupMiner(random_state=0).fit(table.drop(columns="cost"), table["cost"])
    assert isinstance(miner.rules_, pd.DataFrame)
    at = miner.rules_["conclusion"].tolist().index("cost is high")
    assert names(miner.front_[at]) == {"age", "cost"}
    assert miner.rules_["mean"][at] == pytest.approx(
        table["cost"][miner.transform(table)[:, at] > 0.5].mean(), 1e-3
    )


def test_shuffled_columns_give_nothing(planted):
    reports = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        table = pl.DataFrame([column.gather(rng.permutation(400)) for column in planted])
        for miner in (FuzzyRuleMiner(random_state=seed), FuzzySubgroupMiner(random_state=seed)):
            reports += len(miner.fit(table, "fault").rules_) > 0
    assert reports <= 1
    assert "rule" in miner.rules_.columns and miner.transform(table).shape == (400, len(miner.rules_))


def test_sides_limits_and_words_are_the_users(planted):
    options = {"antecedents": ["heat", "speed"], "consequents": ["fault=Yes"], "limits": {"confidence": 0.7}}
    miner = clone(FuzzyRuleMiner(**options, terms={"heat": ["cool", "warm", "hot"]}, random_state=0)).fit(
        planted
    )
    assert set(miner.rules_["conclusion"]) == {"fault is yes"} and miner.rules_["confidence"].min() >= 0.7
    assert all(
        names(rule) == {"heat", "speed", "fault"} and "heat is hot" in rule.words for rule in miner.front_
    )


def test_quantities_are_named_only_where_they_matter(baskets):
    miner = FuzzyRuleMiner(baskets=True, random_state=0).fit(baskets)
    words = [rule.words for rule in miner.front_]
    assert "IF bread is bought AND jam is bought THEN butter is bought" in words
    at = words.index("IF beer is about 5 or more THEN crisps is bought")
    counted = {
        c.variable.name for rule in miner.front_ for c in (*rule.conditions, rule.conclusion) if c.terms
    }
    assert counted == {"beer"}
    assert miner.transform([{"Beer": 8}, {"beer": 1}, ["tea"]])[:, at].tolist() == [1, 0, 0]


def test_learned_partitions_trade_frequent_items_against_suitability(planted):
    miner = FuzzyRuleMiner(partitions="learned", random_state=0).fit(planted.select("age", "cost"))
    front = miner.partitions_
    assert len(front) > 5 and front["frequent_items"].is_sorted() and front["suitability"].is_sorted()
    assert front["suitability"][0] == pytest.approx(2, abs=0.05)
    term = str(miner.front_[0].conclusion).partition(" is ")[2]
    assert term in front.filter(pl.col("pick") == 1)["terms"].item()


def test_other_algorithms_keep_to_the_rules_that_are_allowed(planted):
    miner = FuzzySubgroupMiner(
        algorithms=["pygmo.nsga2", "moead"], exclude=["line"], epochs=2, random_state=0
    )
    found = [names(rule) for rule in miner.fit(planted, "fault").front_]
    assert found and all(each <= {"heat", "speed", "fault"} for each in found)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"consequents": ["fualt"]}, "Did you mean 'fault'"),
        ({"consequents": ["fault=maybe"]}, "no term or category of 'fault'"),
        ({"consequents": ["heat"], "antecedents": ["heat"]}, "only the same column"),
        ({"limits": {"error": 1}}, "no measure to limit"),
        ({"basket": "line"}, "needs --basket and --item"),
    ],
)
def test_bad_options_are_named(planted, options, cause):
    with pytest.raises(InputError, match=cause):
        FuzzyRuleMiner(**options).fit(planted.head(100))


@pytest.mark.parametrize(
    ("example", "shown"),
    [("association_rules", "THEN butter is bought"), ("subgroups", "progression is high")],
)
def test_the_examples_run(example, shown, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{example}.py"))
    assert shown in capsys.readouterr().out


def test_the_manuals_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "mining.md").read_text("utf-8"), re.DOTALL)
    exec(code, made := {})
    assert made["degrees"].shape == (150, len(made["miner"].rules_)) and len(made["groups"].rules_) >= 3
