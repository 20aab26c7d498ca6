import json

import pytest
from sample_models import additive, mixed, singleton, vote
from typer.testing import CliRunner

from fuzzycore import InputError, parse
from fuzzycore.audit import (
    audit,
    contradictions,
    inconsistency,
    load_prior,
    neighbours,
    prior_rules,
    redundant_rules,
    term_gaps,
)
from fuzzycore.audit.coverage import coverage
from islands.cli import app

WORDS = """
input x from 0 to 10: a, b, c, d, e
input z from 0 to 1: low, high
output y from 0 to 1: small, middling, large
"""
FAULTLESS = """
IF x is at most b THEN y is small
IF x is c THEN y is middling
IF x is at least d THEN y is large
"""
FAULTY = """
input x from 0 to 10
    a: triangle 0 0 4
    b: triangle 6 10 10
    c: triangle 6.2 10 10
    beyond: triangle 20 21 22
output y from 0 to 1: small, large
IF x is a THEN y is small
IF x is b THEN y is small
IF x is c THEN y is large
IF x is a THEN y is small
IF x is beyond THEN y is large
"""


def positions(pairs):
    return [(pair.first, pair.second) for pair in pairs]


def test_a_faultless_system_has_no_findings():
    model = parse(WORDS + FAULTLESS)
    assert audit(model).findings == ()
    assert coverage(model)[0].share == 0
    assert neighbours(model)[1] == ("x", "b", "c", pytest.approx(1 / 7, abs=1e-4))


def test_gaps_in_a_partition():
    model = parse(FAULTY)
    assert term_gaps(model) == [("x", pytest.approx(3.6), pytest.approx(6.4))]
    assert coverage(model)[0].share == pytest.approx(0.28, abs=1e-3)
    assert coverage(model, [[0], [5], [9], [99]])[0].share == 0.5


def test_terms_too_alike_or_apart():
    assert [pair[1:] for pair in neighbours(parse(FAULTY))[:2]] == [
        ("a", "b", 0),
        ("b", "c", pytest.approx(0.95)),
    ]
    assert len(audit(parse(FAULTY), similarity=(0, 0.96)).about("distinguishable")) == 0


def test_rules_that_contradict_each_other():
    assert positions(contradictions(parse(FAULTY))) == [(1, 2)]
    either = "IF x is e AND z is low OR x is c THEN y is large"
    assert positions(contradictions(parse(WORDS + FAULTLESS + either))) == [(1, 3)]


def test_inconsistency_sums_over_pairs():
    model = parse(
        "input x from 0 to 10: a, b, c, d, e\noutput y: no, yes\n"
        "IF x is b THEN y is no\nIF x is c THEN y is yes"
    )
    assert inconsistency(model) == pytest.approx(1 / 7, abs=1e-4)


def test_linear_conclusions_are_compared_where_the_rules_apply():
    start = (
        "input x from 0 to 10: a, b, c\noutput y from 0 to 10\nIF x is b THEN y is x\nIF x is b THEN y is "
    )
    assert positions(contradictions(parse(start + "5"))) == []
    assert positions(contradictions(parse(start + "9"))) == [(0, 1)]


def test_redundant_rules():
    assert redundant_rules(parse(FAULTY)) == [(3, "repeats", 0), (4, "never fires", None)]
    narrower = "IF x is c AND z is high THEN y is middling"
    assert redundant_rules(parse(WORDS + FAULTLESS + narrower)) == [(3, "changes nothing", None)]
    assert redundant_rules(mixed()) == []


@pytest.mark.parametrize(
    ("make", "rule", "expected"),
    [
        (vote, "IF x is low THEN fate is scrap", [(0, 0)]),
        (vote, "IF x is low THEN fate is keep", []),
        (vote, "IF z is high THEN fate is keep", [(1, 0)]),
        (additive, "IF x is low THEN y is high", [(0, 0)]),
        (additive, "IF x is low THEN y is low", []),
        (singleton, "IF x is low THEN y is high", [(0, 0)]),
        (singleton, "IF x is low THEN y is low", []),
        (mixed, "IF colour is red or blue AND x is low THEN y is low", [(0, 0), (1, 0)]),
    ],
)
def test_prior_rules_in_the_models_words(make, rule, expected):
    assert positions(contradictions(make(), prior_rules(rule, make()))) == expected


def test_a_prior_system_with_words_of_its_own(tmp_path):
    path = tmp_path / "known.rules"
    path.write_text(
        "input x from 0 to 10\n  tiny: falling 1 4\noutput fate: keep, scrap\nIF x is tiny THEN fate is scrap"
    )
    assert positions(contradictions(vote(), load_prior(path, vote()))) == [(0, 0)]
    with pytest.raises(InputError, match="does not predict"):
        load_prior(path, additive())
    with pytest.raises(InputError, match=r"line 2: .*'lwo'. Did you mean 'low'"):
        prior_rules(["", "IF x is lwo THEN y is low"], additive())


def test_the_command(tmp_path):
    (tmp_path / "faulty.rules").write_text(FAULTY)
    (tmp_path / "prior.txt").write_text("IF x is a THEN y is large")
    (tmp_path / "rows.csv").write_text("x\n1\n5\n")
    command = ["check", str(tmp_path / "faulty.rules"), "--prior", str(tmp_path / "prior.txt")]
    result = CliRunner().invoke(app, [*command, "--table", str(tmp_path / "rows.csv")])
    assert result.exit_code == 0
    for words in (
        "gap in x from 3.6 to 6.4",
        "50% of the rows",
        "Rules 2 and 3",
        "prior rule 1",
        "repeats rule 1",
    ):
        assert words in result.stdout
    result = CliRunner().invoke(app, [*command, "--strict", "--format", "json"])
    assert (result.exit_code, json.loads(result.stdout)["compact"]) == (3, False)
