"""Where tools read one text differently. The values follow from their source code, and are worked out here."""

import logging
import re
from math import exp, log

import numpy as np
import pytest
from sample_files import FIS, curved, named_like_keywords
from sample_models import LEARNED, additive, formulas, rows_for, tipper

from fuzzycore import InputError, System, parse
from fuzzycore.io.formats.fcl import reading

JFUZZYLOGIC, FUZZYLITE = "/* Only jFuzzyLogic has such comments. */", "// Generated with fuzzylite 6.0."
UP = "(0, 0) (1, 1)"
ALWAYS = "IF a IS all THEN y IS zero"


def fcl(
    *rules, mark="", settings="ACCU : MAX;", term=UP, output="TERM one := 1; TERM zero := 0; METHOD : COGS;"
):
    """From 0 to 1, the inputs a, b and c are their own degrees in `up`. With no `mark`, the file is standard."""
    return parse(
        f"""{mark}
        FUNCTION_BLOCK test
        VAR_INPUT a : REAL; b : REAL; c : REAL; END_VAR
        VAR_OUTPUT y : REAL; END_VAR
        FUZZIFY a TERM up := {term}; TERM all := (0, 1) (1, 1); END_FUZZIFY
        FUZZIFY b TERM up := {UP}; END_FUZZIFY
        FUZZIFY c TERM up := {UP}; END_FUZZIFY
        DEFUZZIFY y {output} END_DEFUZZIFY
        RULEBLOCK rules {settings}
        {" ".join(f"RULE {at} : {rule};" for at, rule in enumerate(rules))}
        END_RULEBLOCK
        END_FUNCTION_BLOCK""",
        "fcl",
    )


def degree(premise, row, **parts):
    model = fcl(f"IF {re.sub(r'([abc])', lambda name: f'{name[0]} IS up', premise)} THEN y IS one", **parts)
    return model.infer([row], firing=True).firing.item()


def sigmoid(x):
    return 1 / (1 + exp(-x))


@pytest.mark.parametrize(
    ("terms", "span"),
    [
        (["(0,1) (20,1) (40,0)", "(60,0) (80,1) (100,1)"], (0, 100)),
        (["(0,0) (10,0) (20,1) (30,0) (90,0)"], (0, 90)),
        (["SIGM -3 5", "COSINE 2 9"], (2, 11)),
        (["GAUSS2 5 0.5 6 3"], (3, 18)),
        (["GBELL 2 0.5 0"], (-1998, 1998)),
        (["DSIGM 1 8 3 9"], (-1, 17)),
    ],
)
def test_an_output_with_no_range_spans_its_terms_as_they_are_written(terms, span):
    output = "".join(f"TERM t{at} := {term};" for at, term in enumerate(terms))
    assert fcl(output=output).outputs[0].variable.span == pytest.approx(span)


def test_the_level_stretch_of_a_term_counts_in_the_centroid():
    model = fcl(ALWAYS, output="TERM zero := (0,1) (20,1) (40,0); TERM one := (60,0) (80,1) (100,1);")
    assert model.predict([[0, 0, 0]]) == pytest.approx((20 * 10 + 10 * 80 / 3) / 30, abs=1e-4)


def test_a_range_after_a_declaration():
    text = additive().export("fcl").replace("z : REAL;", "z : REAL; RANGE := (-5 .. 5);")
    assert parse(text.replace("range of z", ""), "fcl").inputs[1].span == (-5, 5)


@pytest.mark.parametrize(
    ("term", "mark", "x", "expected"),
    [
        ("COSINE 2 8", "", 7, 0.5),
        ("cosine 2 8", "", 8, 1),
        ("Cosine 2 8", JFUZZYLOGIC, 7, 0.5),
        ("Cosine 2 8", FUZZYLITE, 4, 0.5),
        ("DSIGM 9 4 9 6", "", 4.2, sigmoid(1.8) - sigmoid(-16.2)),
        ("DSIGM 1 8 5 9", "", 8, 0.5 - sigmoid(-5)),
        ("DSIGM 1 8 5 9", "", 10, 0),
        ("GBELL -2 4 5", "", 7, 0.5),
        ("Gaussian 5 -2", FUZZYLITE, 7, exp(-0.5)),
    ],
)
def test_shapes(term, mark, x, expected):
    assert degree("a", [x, 0, 0], term=term, mark=mark) == pytest.approx(expected)
    model = fcl("IF a IS up THEN y IS one", ALWAYS, term=term, mark=mark)
    written = {}
    exec(model.export("python"), written)
    answers = [parse(model.export(format), format).predict([[x, 0, 0]])[0] for format in ("fll", "fcl")]
    assert [*answers, written["predict"]({"a": x})] == pytest.approx([expected / (1 + expected)] * 3)


@pytest.mark.parametrize(
    ("settings", "both", "either"),
    [
        ("AND : DMIN;", 0, 1),
        ("OR : DMAX;", 0, 1),
        ("AND : NIPMIN;", 0.5, 1),
        ("OR : nipmax;", 0.5, 1),
        ("AND : HAMACHER;", 0.4 / 0.9, 1.3 / 1.4),
        ("OR : EINSTEIN;", 0.4 / 0.9, 1.3 / 1.4),
        ("AND : PROD; OR : MAX;" + JFUZZYLOGIC, 0.5, 0.8),
        ("OR : MAX; AND : PROD;" + JFUZZYLOGIC, 0.4, 0.9),
        ("AND : PROD; OR : MAX;\n" + FUZZYLITE, 0.4, 0.8),
    ],
)
def test_operators(settings, both, either):
    found = [degree(premise, [0.5, 0.8, 0], settings=settings) for premise in ("a AND b", "a OR b")]
    assert found == pytest.approx([both, either])


@pytest.mark.parametrize(
    ("premise", "mark", "expected"),
    [
        ("a OR b AND c", JFUZZYLOGIC, 0.2),
        ("a OR b AND c", "(* written for jFuzzyLogic *)", 0.2),
        ("a OR b AND c", FUZZYLITE, 0.9),
        ("NOT (a OR b AND c) AND a OR c AND b", JFUZZYLOGIC, 0.5),
        ("a AND b OR c", "", 0.5),
        ("a OR (b AND c)", "", 0.9),
        ("(a OR b) AND c", "", 0.2),
    ],
)
def test_the_order_of_and_and_or(premise, mark, expected):
    assert degree(premise, [0.9, 0.5, 0.2], mark=mark) == pytest.approx(expected)


@pytest.mark.parametrize(("settings", "total"), [("", 1.4), ("ACCU : NSUM;", 1), ("ACCU : MAX;", 0.9)])
@pytest.mark.parametrize(
    "output",
    [
        "TERM one := 1; TERM zero := 0; TERM same := 1; METHOD : COGS;",
        "TERM one := TRAPE 0.5 0.5 1.5 1.5; TERM zero := TRAPE -0.5 -0.5 0.5 0.5; TERM same := TRAPE 0.5 0.5 1.5 1.5;",
    ],
)
def test_accumulation(settings, total, output):
    model = fcl(
        "IF a IS up THEN y IS one", "IF b IS up THEN y IS same", ALWAYS, settings=settings, output=output
    )
    assert model.predict([[0.9, 0.5, 0]]) == pytest.approx(total / (total + 1))


@pytest.mark.parametrize(
    ("function", "mark", "expected"),
    [
        ("FUNCTION (a * 3.0) + 5 * LN(b)", "", 6 + 5 * log(100)),
        ("FUNCTION log(b)", "", 2),
        ("Function log(b)", JFUZZYLOGIC, 2),
        ("Function log(b)", FUZZYLITE, log(100)),
        ("FUNCTION (a ^ 3) ^ 2", "", 64),
    ],
)
def test_functions(function, mark, expected):
    model = fcl(ALWAYS, mark=mark, output=f"TERM zero := {function}; METHOD : COGF;")
    for each in (model, parse(model.export("fcl"), "fcl")):
        assert each.predict([[2, 100, 0]]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rule", "parts", "message"),
    [
        ("IF a IS up OR b IS up AND c IS up THEN y IS one", {}, "line 10: jFuzzyLogic reads .* add brackets"),
        (
            "IF a IS up AND b IS up THEN y IS one",
            {"settings": "AND : PROD; OR : MAX; ACCU : MAX;"},
            "no pair",
        ),
        (ALWAYS.lower(), {"term": "Cosine 2 8", "settings": ""}, "line 5: Tools disagree on 'Cosine 2 8'"),
        (ALWAYS, {"term": "FUNCTION b"}, "singleton that moves"),
        (ALWAYS, {"output": "TERM zero := FUNCTION a ^ (b + 1) ^ 2;"}, "order of the powers"),
        (ALWAYS, {"output": "TERM zero := FUNCTION -2 ^ a;"}, "order of the powers"),
        ("IF y IS one THEN y IS zero", {"mark": JFUZZYLOGIC}, "tests an output"),
    ],
)
def test_what_the_file_leaves_open_is_refused(rule, parts, message):
    with pytest.raises(InputError, match=message):
        fcl(rule, **parts)


def is_jfuzzylogics(text):
    """Whether the text keeps to the part of jFuzzyLogic's grammar that our exports need."""
    keywords = "abs|act|and|cog|cos|exp|gauss|if|is|lm|ln|log|max|min|mm|nc|not|or|prod|rm|sin|sum|then|with"
    name, real = rf"(?!(?:{keywords})\b)[a-z]\w*", r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
    curve = "trian|trape|gauss2?|gbell|sigm|dsigm|cosine"
    function = rf"function (?:[-+*/^() ]|{real}|{name}|(?:exp|ln|log|sin|cos|tan|abs)\()+"
    term = rf"term {name} := (?:{real}|(?: ?\({real}, {real}\))+|(?:{curve})(?: {real})+|{function}); "
    output = rf"{term}|range := \({real} \.\. {real}\); |method : (?:cogs?|coa|[lrm]m); |default := (?:{real}|nc); "
    test = rf"\(*{name} is (?:not )?{name}\)* "
    item = (
        r"and : (?:min|prod|bdif|dmin|nipmin|hamacher); |or : (?:max|asum|bsum|dmax|nipmax|einstein); "
        r"|act : (?:min|prod); |accu : (?:max|bsum|nsum|probor|sum); "
        rf"|rule \d+ : if {test}(?:(?:and|or) {test})*then {name} is {name}(?: with {real})?; "
    )
    block = (
        rf"var_(?:in|out)put (?:{name} : real; )+end_var |fuzzify {name} (?:{term})*end_fuzzify "
        rf"|defuzzify {name} (?:{output})*end_defuzzify |ruleblock {name} (?:{item})*end_ruleblock "
    )
    code = " ".join(re.sub(r"(?s)\(\*.*?\*\)|//[^\n]*", "", text).lower().split())
    return bool(re.fullmatch(rf"function_block {name} (?>{block})*end_function_block", code))


@pytest.mark.parametrize("make", [*LEARNED[:-1], named_like_keywords, curved])
def test_exports_are_in_jfuzzylogics_grammar_and_give_our_scores_by_its_rules(make, monkeypatch):
    model, text = make(), make().export("fcl")
    assert is_jfuzzylogics(text)
    monkeypatch.setattr(reading, "restore_sums", lambda system: None)
    theirs = parse("// written for jFuzzyLogic\n" + text, "fcl")
    assert "weighted sum" not in {output.defuzzifier for output in theirs.outputs}
    np.testing.assert_allclose(
        theirs.infer(rows_for(model)).scores, model.infer(rows_for(model)).scores, atol=1e-12
    )


@pytest.mark.parametrize(("make", "lack"), [(tipper, "hedge 'very'"), (formulas, "weighted sum")])
def test_an_export_says_what_jfuzzylogic_lacks(make, lack, caplog):
    with caplog.at_level(logging.WARNING):
        assert not is_jfuzzylogics(make().export("fcl"))
    assert f"jFuzzyLogic does not: it has no {lack}" in caplog.text


def test_equal_singletons_that_stay_apart_come_back_so():
    system = System().input("x", (0, 1), ["a", "b"])
    system.output("y", None, {"p": 1, "q": 1}, "weighted sum", "maximum").rule("IF always THEN y is 2")
    model = system.rule("IF x is a THEN y is p").rule("IF x is b THEN y is q").model()
    assert parse(model.export("fcl"), "fcl").predict([[0.25]]) == model.predict([[0.25]]) == 3


def test_an_export_comes_back_with_its_amounts_and_ranges():
    back = parse(additive().export("fcl"), "fcl")
    assert [term.parameters for term in back.outputs[0].variable.terms] == [(-2,), (4.5,), (1.25,), (1,)]
    assert (back.n_rules, [each.span for each in back.inputs]) == (4, [(0, 10), (0, 4)])


def fis(*changes):
    text = FIS
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return parse(text, "fis")


COOL, OCTAVE = "'trapmf',[-1 0 10 30]", ("NumInputs", "Version=1.0\nNumInputs")
SETS = ("'constant',[1]", "'trimf',[0 1 2]", "'linear',[0.1 6]", "'trimf',[7 8 9]")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ((COOL, "'gaussmf',[-10 10]"), exp(-0.5)),
        ((COOL, "'gauss2mf',[-1 0 -5 10]"), exp(-2)),
        ((COOL, "'gbellmf',[-5 1 10]"), 0.2),
        ((COOL, "'dsigmf',[1 19 5 19]"), sigmoid(5) - sigmoid(1)),
        ((COOL, "'dsigmf',[1 19 5 19]", *OCTAVE), 0),
        ((COOL, "'binarymf,[10 inf]"), 1),
    ],
)
def test_fis_shapes(changes, expected):
    assert fis(*changes).infer([[20]], firing=True).firing[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (("'prod'", "''", "'probor'", "''", "'max'", "''"), 10 / 3),
        (("Range=[0 9]", "Range=[0 0]"), 10 / 3),
        (("sugeno", "mamdani", "wtaver", "centroid_integral", *SETS), 10 / 3),
        (("sugeno", "hybrid", "wtaver", "centroid", *SETS), 10 / 3),
        (("sugeno", "hybrid", "wtaver", "centroid"), 10 / 3),
        (("Range=[0 9]", "Range=[0 3]\nLockRange=1"), 3),
        (("1, 1 (1)", "1, 1 (0)", "(0.5)", "(0)", "NumMFs=2", "Default=7\nNumMFs=2"), 7),
        (("'linear',[0.1 6]", "'constant',[1]", "wtaver", "wtsum"), 0.75),
        (("'linear',[0.1 6]", "'constant',[1]", "wtaver", "wtsum", *OCTAVE), 0.5),
    ],
)
def test_fis_settings(changes, expected):
    assert fis(*changes).predict([[20]]) == pytest.approx(expected, abs=1e-4)


def test_an_empty_operator_is_refused_where_it_is_needed():
    with pytest.raises(InputError, match="line 10: Expected a name for AggMethod"):
        fis("wtaver", "centroid", "'max'", "''", *SETS)
