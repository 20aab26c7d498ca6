"""Rules that add up are judged by what they do on rows."""

import pytest
from loans import X, classifier, loans, regressor

import fuzzycore
from fuzzycore.audit import audit, contradictions, prior_rules

TOP = X["income"].sort()[-2:].to_list()
LARGE = "amount is large (0 up to 9000, 1 from 10000)"
USUAL = f"income is usual (1 up to {TOP[0]}, 0 from {TOP[1]})"
PLANTED = {
    f"IF {LARGE} THEN loss +200400\nIF {LARGE} AND {USUAL} THEN loss -186700": "cancel each other",
    f"IF income is top (0 up to {TOP[0]}, 1 from {TOP[1]}) THEN loss +90000": "holds for only 1 row",
    f"IF {USUAL} THEN loss +193300": "holds for all but 1 row",
    f"IF {LARGE} THEN loss +3": "changes no answer",
    f"IF {LARGE} THEN loss +9000\nIF {LARGE} THEN loss +8000": "repeats rule",
    "IF income is vast (0 up to 8000000, 1 from 9000000) THEN loss +9000": "never fires",
}  # fmt: skip


def with_rules(lines):
    return fuzzycore.parse(f"{regressor().model_.export('text')}\n{lines}")


def test_sound_models_pass_on_other_rows_and_on_none():
    for model in (classifier().model_, regressor().model_):
        assert audit(model).findings == audit(model, loans(300, seed=1)[0]).findings == ()


@pytest.mark.parametrize("lines", PLANTED)
def test_a_planted_fault_is_caught(lines):
    assert any(PLANTED[lines] in finding.text for finding in audit(with_rules(lines), X).findings)


def test_check_uses_the_runs_own_table(islands, tmp_path):
    X.with_columns(loans()[2]).write_csv(tmp_path / "loans.csv")
    islands(
        "fit", "loans.csv", "--target", "loss", "--out", "run", "--epochs", 1, "--islands", 1, "--workers", 1
    )
    assert islands("check", "run", "--strict").code == 0
    with_rules(list(PLANTED)[1]).save(tmp_path / "run/model.json")
    assert "holds for only 1 row" in islands("check", "run").out


def test_a_prior_is_contradicted_whichever_side_the_rule_states():
    model = classifier().model_
    for side, wrong in (("high", "bad"), ("low", "good")):
        right = {"bad": "good", "good": "bad"}[wrong]
        assert contradictions(model, prior_rules([f"IF income is {side} THEN status is {wrong}"], model))
        assert not contradictions(model, prior_rules([f"IF income is {side} THEN status is {right}"], model))
