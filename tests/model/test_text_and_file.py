import json
import math
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_models import LEARNED, WRITTEN, additive, mixed, rows_for, singleton, tipper, tsk, type2, vote

import fuzzycore
from fuzzycore import InputError
from fuzzycore.model.storage import from_json, to_json

NUMBER = r"[-+]?[\d.]+"


def firing_by_hand(line, row):
    """Reads only the printed rule."""
    firing = 1.0
    for name, numbers in re.findall(r"(?:IF|AND) (\w+) is [^(]*\(([^)]*)\)", line):
        parts = [re.findall(NUMBER, part) for part in numbers.split(", ")]
        points = [(float(value), float(degree)) for degree, *values in parts for value in values]
        firing *= np.interp(row[name], *zip(*points, strict=True))
    return firing


def rule_lines(model):
    return [line for line in str(model).splitlines() if ". IF " in line]


ROWS = [{"x": x, "z": z} for x, z in ((4.0, 2.5), (-1.0, 9.0), (7.3, 1.1))]


@pytest.mark.parametrize("row", ROWS)
def test_the_text_is_enough_to_work_out_a_prediction(row):
    array = np.array([list(row.values())])
    start = float(re.search(f"starts at ({NUMBER})", str(additive()))[1])
    added = (
        float(re.search(f"THEN y ({NUMBER})", line)[1]) * firing_by_hand(line, row)
        for line in rule_lines(additive())
    )
    assert additive().predict(array) == pytest.approx([start + sum(added)])

    scores = {
        name: float(start)
        for name, start in re.findall(f"(keep|mend|scrap) [(]({NUMBER})", str(vote()).split("\n")[2])
    }
    for line in rule_lines(vote()):
        label, weight = re.search(rf"THEN fate is (\w+) \(({NUMBER})\)", line).groups()
        scores[label] += float(weight) * firing_by_hand(line, row)
    shares = [math.exp(score) for score in scores.values()]
    assert vote().predict_proba(array)[0] == pytest.approx(np.divide(shares, sum(shares)))

    default, strength = map(
        float, re.search(f"y is ({NUMBER}), with strength ({NUMBER})", str(tsk())).groups()
    )
    values = [eval(line.partition("THEN y is ")[2], dict(row)) for line in rule_lines(tsk())]
    strengths = [firing_by_hand(line, row) for line in rule_lines(tsk())]
    assert tsk().predict(array) == pytest.approx(
        [np.average([default, *values], weights=[strength, *strengths])]
    )


def test_a_rule_alone_has_its_conditions_and_its_class():
    assert (
        str(vote().rules[0]) == "IF x is low (1 up to 0, 0 from 5) THEN fate is keep (+0.9) [covers 2 rows]"
    )


def test_the_text_of_a_system_names_its_operators():
    text = " ".join(str(tipper()).split())
    assert (
        "IF service is poor (1 up to 0, 0 from 5) OR food is rancid (0 below 0, 1 from 0 to 1, 0 from 3)"
        in text
    )
    for words in (
        "AND is the minimum",
        "OR is the maximum",
        "centroid",
        "very: d^2",
        "WITH 0.5",
        "tip is 15",
    ):
        assert words in text


@pytest.mark.parametrize("make", [*LEARNED, *WRITTEN, mixed])
def test_a_saved_model_comes_back_the_same(make, tmp_path):
    make().save(tmp_path / "model.json")
    assert fuzzycore.load(tmp_path / "model.json") == make()


@pytest.mark.parametrize(
    ("make", "old", "new", "message"),
    [
        (additive, '"version": 2', '"version": 7', "format version 7"),
        (additive, '"fuzzy-islands model"', '"other"', "its format is 'other'"),
        (additive, '"weight": 4.5', '"weight": NaN', "finite"),
        (additive, '"variable": "z"', '"variable": "q"', "no variable 'q'"),
        (additive, '"covers": 3', '"covers": 3, "premise": {"word": "or", "parts": [9]}', "premise"),
        (additive, '"fill": 4.0', '"fill": Infinity', "finite"),
        (vote, '"label": "scrap"', '"label": "burn"', "'burn'"),
        (singleton, '"weight": 1.0', '"weight": -1', "weight -1"),
        (singleton, '"constant"', '"gaussian"', "needs 2 numbers"),
        (type2, '"height": 0.8', '"height": 1.8', "height"),
    ],
)
def test_a_damaged_file_is_refused_with_its_fault(make, old, new, message):
    assert old in to_json(make())
    with pytest.raises(InputError, match=f"m.json .*{message}"):
        from_json(to_json(make()).replace(old, new), "m.json")


def leaves(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from leaves(node[key])


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([*LEARNED, tipper]),
    st.integers(0, 10**6),
    st.sampled_from([None, -1, 0, 0.5, 99, 1e308, "x", "y", "", "not", "linear", True, [], [0], [3, 1], {}]),
)
def test_any_damage_gives_a_working_model_or_one_line(make, place, value):
    stored = json.loads(to_json(make()))
    places = list(leaves(stored))
    node, key = places[place % len(places)]
    node[key] = value
    try:
        model = from_json(json.dumps(stored), "m.json")
        assert model.infer(rows_for(model, 3)).scores.shape[1] == 3
        assert str(model).startswith("Model of")
    except InputError as error:
        assert "\n" not in str(error)


def test_deep_json_is_refused():
    with pytest.raises(InputError, match="damaged"):
        from_json('{"format": ' + "[" * 100_000, "m.json")


def test_a_model_loads_and_predicts_without_the_search(tmp_path):
    additive().save(tmp_path / "model.json")
    additive().predict(np.ones((1, 2)))
    code = (
        "import sys, fuzzycore; print(fuzzycore.load(sys.argv[1]).predict([[4.0, 2.5]])[0]);"
        "print({'ray', 'pygmo', 'islands', 'sklearn'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "model.json"], capture_output=True, text=True
    )
    answer, imported = done.stdout.split()
    assert (float(answer), imported) == (pytest.approx(3.55), "set()")
