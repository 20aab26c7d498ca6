"""Every printed rule is true on its own, and the intervals and bands hold the truth."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from loans import LOSS, STATUS, X, classifier, regressor
from printed_faults import FAULTS, faults_of

import fuzzycore
from fuzzycore import InputError
from fuzzycore.audit import audit
from fuzzycore.data.column_values import ColumnValues
from fuzzycore.data.round_limits import round_corners
from fuzzycore.data.wording import named_terms
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.stored_jobs import job_from_version_1
from islands import FuzzyClassifier, FuzzyRegressor, FuzzySubgroupMiner

QUICK = {"epochs": 1, "islands": 1, "folds": 1, "random_state": 0}
INF = np.inf


def test_no_model_of_a_front_has_a_fault():
    table = X.to_pandas()
    with_outlier = LOSS.clone().scatter(int(X["income"].arg_max()), 400_000)
    for fit, target in ((classifier(), STATUS), (regressor(), with_outlier)):
        assert fit.model_.n_rules >= 6
        for model in fit.front_:
            assert faults_of(str(model), table, target.to_pandas()) == []
            assert audit(model, X).findings == ()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_count_of_faults_finds_planted_ones():
    text = """
 1. IF income is low (1 up to 90000, 0 from 100000.5) THEN loss -0.1 [covers 3 rows]
 2. IF arrears is high (0 up to 0, 1 from 1) THEN loss +90000
 3. IF arrears is high (0 up to 0, 1 from 1) AND income is any (0 up to 0, 1 from 1) THEN loss -80000
    income: 3.3e+04; a missing value counts as 1
    arrears: a missing value counts as 0
 4. IF income is very high (0 up to 150000, 1 from 160000) THEN loss +1"""
    assert set(faults_of(text, X.to_pandas(), LOSS.to_pandas())) == set(FAULTS)


def test_the_text_of_a_credit_model():
    text = str(classifier().model_)
    assert "The score is the log odds that status is bad." in text
    assert re.search(
        r"IF arrears is yes THEN status is more likely bad \(\+[\d.]+\) \[covers \d+ rows\] \[95%", text
    )
    assert re.search(r"IF price is .* \[an adjustment for amount\]", text)
    assert re.search(r"\n    home: .*chosen by \d+% of the resamples; typically own\n", text)
    assert "Terms peak at" not in text


def test_importances_add_up_to_one_for_any_kind():
    shares = dict(zip(X.columns, classifier().feature_importances_, strict=True))
    assert sum(shares.values()) == pytest.approx(1) and shares["noise"] < 0.03 < shares["income"]
    assert next(iter(classifier().model_.importances)) == max(shares, key=shares.get)
    other = FuzzyRegressor(method="wang-mendel").fit(
        X.select("income", "noise"), X["income"].log().alias("y")
    )
    assert other.feature_importances_.sum() == pytest.approx(1) and other.feature_importances_[0] > 0.8


def test_terms_are_named_by_their_share_and_get_round_limits():
    def names(values, *shapes):
        variable = Variable("x", "x", span=(values.min(), values.max()))
        return [
            term.name for term in named_terms(ColumnValues(variable, values, values * 0 + 1), shapes).values()
        ]

    percent, flag, count = np.arange(100.0), np.arange(100.0) % 2, np.arange(100.0) % 5
    low = [(-INF, -INF, at, at + 4) for at in (0, 10, 30, 85)]
    assert names(percent, *low) == ["extremely low", "very low", "low", "not very high"]
    assert names(percent, (20, 30, 50, 60)) == ["around 30 to 50"]
    assert names(flag, (-INF, -INF, 0, 1), (0, 1, INF, INF)) == ["no", "yes"]
    assert names(count, (-INF, -INF, 0, 1), (2, 3, INF, INF)) == ["exactly 0", "3 or more"]
    assert names(percent, *((-INF, -INF, at, at + 4) for at in (28, 33, 38)))[-1] == "in the lowest 41%"
    cylinders = ColumnValues(Variable("x", "x"), np.resize([4.0, 6, 8], 99), np.ones(99))
    assert round_corners((4.05, 4.95, 4.95, 7.55), cylinders, 0.05) == (4, 6, 6, 8)
    incomes = ColumnValues(Variable("x", "x"), np.linspace(0, 1e5, 777), np.ones(777))
    assert round_corners((19_873.2, 50_312.7, INF, INF), incomes, 0.05) == (20_000, 50_000, INF, INF)
    assert round_corners((0.9, 2.1, INF, INF), ColumnValues(Variable("x", "x"), count, count * 0 + 1), 0) == (
        1,
        2,
        INF,
        INF,
    )


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (pl.Series(["no", "Yes"]), "Yes"),
        (pl.Series([False, True]), True),
        (pl.Series([-1, 1]), 1),
        (pl.Series(["low", "high"]), "high"),
        (pl.Series(["mild", "grave"], dtype=pl.Enum(["mild", "grave"])), "grave"),
    ],
)
def test_monotone_refers_to_the_class_that_the_labels_make_positive(labels, positive):
    y = labels.gather((STATUS == "bad").cast(int))
    fit = FuzzyClassifier(monotone={"income": "decreasing"}, **QUICK).fit(X.select("income"), y)
    chances = fit.predict_proba(pl.DataFrame({"income": np.geomspace(1e3, 1e6, 50)}))
    own = chances[:, fit.classes_.tolist().index(positive)]
    assert fit.model_.positive == positive and (np.diff(own) <= 0).all() and own[0] > own[-1] + 0.2
    assert fit.classes_.tolist() == sorted(labels.to_list())


def test_other_labels_need_a_positive_class_for_monotone():
    options, income = QUICK | {"monotone": {"income": "increasing"}}, X.select("income")
    with pytest.raises(InputError, match="'bad' or of 'good'"):
        FuzzyClassifier(**options).fit(income, STATUS)
    with pytest.raises(InputError, match="no class 'fine'"):
        FuzzyClassifier(positive="fine", **QUICK).fit(income, STATUS)
    stored = job_from_version_1({"monotone": options["monotone"]})
    for positive in ("GOOD", stored["positive"]):
        model = FuzzyClassifier(positive=positive, **options).fit(income, STATUS).model_
        assert model.positive == "good" and model.n_rules


def test_own_words_stay_and_get_whole_peaks():
    fit = FuzzyRegressor(terms={"cards": ["none", "few", "many"]}, **QUICK).fit(
        X.select("cards"), 1.0 * X["cards"].alias("y")
    )
    terms = fit.front_[-1].variables[0].terms
    assert [term.name for term in terms] == ["none", "few", "many"]
    assert terms[0].peak == 0 and all(term.peak % 1 == 0 for term in terms)


def test_subgroups_are_worded_by_their_share():
    miner = FuzzySubgroupMiner(random_state=0).fit(X, STATUS)
    conditions = {each for finding in miner.front_ for each in finding.conditions if each.terms}
    assert len(conditions) > 3
    for condition in conditions:
        alone = fuzzycore.Model(
            "y", (), (0.0,), (fuzzycore.model.rule.Rule((condition,), "y", None, 1.0),), tuple(X.columns)
        )
        share, word = (alone.predict(X) >= 0.5).mean(), condition.terms[0].name
        assert share <= (
            0.25 if word.startswith(("very", "extremely")) else 0.5 if word in ("low", "high") else 0.99
        )
        assert not re.search(r"at least|at most|\d\.\d", str(condition)) or condition.variable.name == "noise"


def test_an_edit_of_the_file_takes_the_evidence_away(tmp_path):
    model = classifier().model_
    model.save(path := tmp_path / "model.json")
    assert fuzzycore.load(path) == model
    path.write_text(path.read_text().replace(f'"weight": {model.rules[0].weight}', '"weight": 9', 1))
    edited = fuzzycore.load(path)
    assert not edited.evidence and edited.rules[1] == replace(
        model.rules[1], covers=0, interval=None, adjusts=None
    )


def true_effects(x):
    return {"a": np.sin(2 * x), "b": 0.6 * x, "c": 0.8 * (x > 0.5)}


@pytest.mark.parametrize("kind", [FuzzyRegressor, FuzzyClassifier])
def test_intervals_and_bands_hold_the_truth_nine_times_in_ten(kind):
    """A rule's true amount is that of the best fit of its model's rules to a table without end."""
    from sklearn.linear_model import LinearRegression, LogisticRegression

    def drawn(rows, seed):
        rng = np.random.default_rng(seed)
        table = dict(zip("abc", rng.normal(size=(3, rows)), strict=True))
        score = sum(true_effects(table[name])[name] for name in table) + (table["a"] > 0.5) * (
            table["b"] > 0.5
        )
        noise = (
            rng.logistic(size=rows)
            if kind is FuzzyClassifier
            else rng.normal(size=rows) * (0.5 + np.abs(table["b"]) / 2)
        )
        return pl.DataFrame(table), score + noise > 0 if kind is FuzzyClassifier else score + noise

    endless, outcomes = drawn(30_000, 999)
    held = {"rules": [], "curves": [], "maps": []}
    for seed in range(15):
        model = kind(epochs=1, islands=1, random_state=seed).fit(*drawn(700, seed)).model_
        best = LogisticRegression(C=1e6, solver="newton-cholesky") if model.classes else LinearRegression()
        amounts = best.fit(model.infer(endless, firing=True).firing.T, outcomes).coef_.ravel()
        held["rules"] += [
            rule.interval[0] <= at <= rule.interval[1] for rule, at in zip(model.rules, amounts, strict=True)
        ]
        for effect in model.effects():
            grids = dict(
                zip(
                    (each.name for each in effect.variables),
                    np.meshgrid(*effect.values, indexing="ij"),
                    strict=True,
                )
            )
            truth = sum(
                true_effects(grids[each.name])[each.name] - true_effects(each.fill)[each.name]
                for each in effect.variables
            )
            truth = truth + (grids.get("a", 0) > 0.5) * (grids.get("b", 0) > 0.5)
            has_width = effect.high[0] > effect.low[0]
            held["curves" if len(grids) == 1 else "maps"] += (
                (effect.low[0] <= truth) & (truth <= effect.high[0])
            )[has_width].tolist()
    shares = {name: np.mean(each) for name, each in held.items() if each}
    assert min(shares.values()) >= 0.88 and shares["curves"] < 0.995, shares
    assert "maps" in shares or kind is FuzzyClassifier


def test_each_category_has_one_rule_with_its_whole_amount():
    rng = np.random.default_rng(0)
    level = rng.choice(4, 1500, p=[0.4, 0.2, 0.2, 0.2])
    table = pl.DataFrame({"school": np.array(["basic", "trade", "college", "doctor"])[level]})
    model = FuzzyRegressor(**QUICK).fit(table, np.array([0, 2, 4, 6])[level] + rng.normal(size=1500)).model_
    amounts = {rule.conditions[0].words: rule.weight for rule in model.rules}
    assert amounts == pytest.approx(
        {"school is trade": 2, "school is college": 4, "school is doctor": 6}, abs=0.3
    )
