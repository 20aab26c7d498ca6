"""Reading systems: our own text, and small files in the other tools' formats."""

import polars as pl
import pytest
from sample_files import TEXTS
from sample_models import TIPPER, tipper

import fuzzycore
from fuzzycore import InputError, System, parse


@pytest.mark.parametrize("format", ["fll", "fcl", "fis"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_files_as_people_save_them(format, encoding, newline, tmp_path):
    path = tmp_path / f"Fan.{format.upper()}"
    path.write_text(TEXTS[format], encoding=encoding, newline=newline)
    assert fuzzycore.load(path).predict([[20]]) == pytest.approx([(0.5 * 1 + 0.25 * 8) / 0.75])


def test_text_and_python_give_the_same_system():
    system = System().input("service", (0, 10), ["poor", "good", "excellent"])
    system.input("food", (0, 10), {"rancid": "trapezoid 0 0 1 3", "delicious": "rising 7 9"})
    terms = {"cheap": "triangle 0 5 10", "average": "triangle 10 15 20", "generous": "triangle 20 25 30"}
    system.output("tip", (0, 30), terms)
    for line in TIPPER.splitlines()[-3:]:
        system.rule(line.lower())
    assert system.model() == tipper()
    assert (tipper().kind, tipper().n_rules, tipper().n_conditions) == ("mamdani", 3, 5)


def test_names_of_several_words_categories_and_classes():
    model = parse("""
        input blood pressure (mmHg) from 80 to 200: very low, low, high
            gap = 140
        input "smokes, or did": yes, no, "not asked"
        output risk: fine, at risk
            default = fine
        IF blood pressure (mmHg) is at least low AND "smokes, or did" is yes or not asked THEN risk is at risk
        IF blood pressure (mmHg) is very very low THEN risk is fine WITH 0.8
    """)
    rows = pl.DataFrame({"blood pressure (mmHg)": [110, None, 190], "smokes, or did": ["no", "yes", "no"]})
    assert model.infer(rows, firing=True).firing.tolist() == [[0, 1, 0], [0.25, 0, 0]]
    assert model.predict(rows).tolist() == ["fine", "at risk", "fine"]


def test_arithmetic_becomes_the_simplest_term_that_says_it():
    system = System().input("air flow", (0, 1), ("a", "b")).input("z").output("y")
    for conclusion in ("-3", "2 * (air flow - 1) / 4 + z", "z * z"):
        system.rule(f"IF air flow is a THEN y is {conclusion}")
    terms = [rule.conclusions[0].term for rule in system.rules]
    assert [(term.shape, term.parameters) for term in terms] == [
        ("constant", (-3,)),
        ("linear", (-0.5, 0.5, 1)),
        ("formula", ()),
    ]
    assert system.model().n_conditions == 5


def test_type2_terms_in_text():
    model = parse(
        "input x\n a: gaussian 0 2 lower gaussian 0 1 height 0.5\noutput y\n"
        "IF x is a THEN y is 1\nIF always THEN y is 0"
    )
    assert model.predict_interval([[0]])[0] == pytest.approx([1 / 3, 1 / 2])


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("rules", "is rancid", "is rancd", "line 10: .*Did you mean 'rancid'"),
        ("rules", "good THEN", "good", "line 11: "),
        ("rules", "OR food", "OR (food", "line 10: Expected AND, OR or a closing bracket, but found 'THEN'"),
        ("rules", "rising 7 9", "rising 9 7", "line 5: .*rising numbers"),
        ("rules", "rising 7 9", "blob 7 9", "line 5: The shape 'blob' is not supported"),
        ("rules", "rising 7 9", "__import__('os').getcwd()", "line 5: A formula holds"),
        ("rules", "WITH 0.5", "WITH -1", "line 11: .*weight -1"),
        ("rules", "0 to 30", "30 to 0", "line 6: The range of 'tip'"),
        ("rules", "tip from 0 to 30", "tip\n all: points -1e308 1, 1e308 1", "line 6: .* reach too far"),
        ("fll", "Ramp", "Arc", "line 5: The shape 'Arc' is not supported"),
        (
            "fll",
            "  implication",
            "  activation: Highest 1\n  implication",
            "line 15: The activation 'Highest 1'",
        ),
        ("fll", "is hot", "is hot and heat is cool", "line 17: Expected the block's conjunction"),
        ("fll", "range: 0 9", "range: 0 nine", "line 8: Expected a number, but found 'nine'"),
        ("fll", "Triangle 0 1 2", "Constant 1", "line 7: The centroid of 'speed' needs fuzzy sets"),
        ("fcl", "COGS", "MEDIAN", "line 11: The METHOD 'MEDIAN' is not supported"),
        ("fcl", "END_FUZZIFY\n", "", "line 8: Expected END_FUZZIFY, but found 'DEFUZZIFY speed'"),
        ("fcl", "END_FUNCTION_BLOCK", "", "line 19: Expected END_FUNCTION_BLOCK"),
        ("fcl", "(30, 0)", "(30 0", "line 6: Expected points"),
        ("fcl", "IS Hot", "IS warm", "line 18: .*'warm'"),
        ("fis", "trapmf", "mycurve", "line 17: The shape 'mycurve' is not supported"),
        ("fis", "NumRules=2", "NumRules=3", "line 26: Expected 3 rules"),
        ("fis", "-1, 2", "-2, 2", "line 28: Expected a term of 'heat' from 1 to 1"),
        ("fis", "-1, 2", "1, -2", "line 28: NOT or a hedge on a conclusion"),
        ("fis", "NumInputs=1", "NumInputs=1000000000", r"line 28: Expected a section \[Input2\]"),
    ],
)
def test_errors_give_the_line_and_what_was_expected(format, old, new, message):
    assert old in TEXTS[format]
    with pytest.raises(InputError, match=f"^The text, {message}"):
        parse(TEXTS[format].replace(old, new), format)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            TIPPER + "IF " + "(" * 5000 + "food is rancid" + ")" * 5000 + " THEN tip is cheap",
            "nested more than",
        ),
        (TIPPER + "IF " + "not " * 5000 + "food is rancid THEN tip is cheap", "nested more than"),
        (TIPPER + "IF food is " + "very " * 5000 + "rancid THEN tip is cheap", "more than 32 hedges"),
        (TIPPER.replace("rising 7 9", "-" * 1500 + "x"), "nested more than"),
        (TIPPER + "IF always THEN tip is cheap\n" * 20_000, "at most 20,000 rules"),
        ("output y: " + ", ".join(map(str, range(1001))), "at most 1,000 outputs or classes"),
        (
            f"input x: {', '.join(map(str, range(5000)))}\noutput y\n"
            + "IF x is 0 to 4999 THEN y is 1\n" * 1000,
            "at most 5,000,000 terms and points",
        ),
        (TIPPER.replace("cheap:", "cheap" * 5000 + ":"), "^The text, line 10: .{,600}$"),
        ("#" * 4_000_001, "larger than the limit"),
    ],
    ids=range(9),
)
def test_huge_and_deep_input_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
