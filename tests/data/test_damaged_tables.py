"""Whatever is done to a file, our own parsers give a result or one clear line."""

import random
from pathlib import Path

import pytest
from fitting import RANDOM, fitted, written

import fuzzycore
from fuzzycore import InputError
from fuzzycore.data.columns.values import variable_matrix
from fuzzycore.data.columns.variables import choose_variables
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.tables import read_rows, read_table
from fuzzycore.model.variable import Variable

ROUNDS = 100
PIECES = [
    *",;\t|\"'\n\r{}[]%@?-.:/ \\\0é",
    "\n\n",
    "NA",
    "1e999",
    "-1",
    "0",
    "99999999999999999999",
    "Total",
    "null",
    "@data",
]
CSV = """Title

name,size,day,share
,m,,
"a, b",1.5,31/01/2024,5%
c,"1,200",01/02/24,7%
d,3,2024-03-01 10:00,
Total,1204.5,,
"""
ARFF = """@relation r
@attribute size numeric
@attribute name {a, 'b c'}
@attribute day date "yyyy-MM-dd"
@data
1.5, 'b c', 2024-01-31 % a comment
?,a,2024-02-01
{0 2, 2 2024-03-01}
"""
MODEL = [
    Variable("size", "size"),
    Variable("day", "day", "date"),
    Variable("name", "name", "category", categories=("a",)),
]


def damaged(text, seed):
    rng = random.Random(seed)
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        new = rng.choice(["", rng.choice(PIECES), text[other : other + rng.randrange(40)]])
        text = text[:at] + new + text[at + rng.choice([0, 1, 1, 3, 30]) :]
    return text


def outcomes(use, text, path):
    """How many of the damaged files gave a result."""
    results = 0
    for seed in range(ROUNDS):
        try:
            use(written(path, damaged(text, seed)))
            results += 1
        except InputError as error:
            assert "\n" not in str(error), seed
    return results


def learn(path):
    table = read_table(path, ReadOptions())
    variable_matrix(choose_variables(table), table.frame)


def predict(path):
    variable_matrix(MODEL, read_rows(path, ReadOptions(), MODEL))


@pytest.mark.parametrize("use", [learn, predict])
@pytest.mark.parametrize(("name", "text"), [("t.csv", CSV), ("t.arff", ARFF)], ids=["csv", "arff"])
def test_a_damaged_table(tmp_path, use, name, text):
    assert 0 < outcomes(use, text, tmp_path / name) < ROUNDS


@pytest.mark.parametrize(
    "stored",
    sorted(Path(__file__).parents[1].glob("released/*/models/*.json"))[::3],
    ids=lambda path: path.stem,
)
def test_a_damaged_model(tmp_path, stored):
    def use(path):
        model = fuzzycore.load(path)
        assert str(model) and model.plan

    assert outcomes(use, stored.read_text(), tmp_path / "model.json") < ROUNDS


def test_an_edited_model_claims_no_scores(tmp_path, caplog):
    model = fitted(written(tmp_path / "t.csv", {"x": RANDOM[0], "y": RANDOM[0] > 0.5}))
    model.save(path := tmp_path / "model.json")
    path.write_text(path.read_text().replace("\n ", "\n    "))
    assert fuzzycore.load(path) == model and "covers" in str(model)
    path.write_text(path.read_text().replace(f'"weight": {model.rules[0].weight}', '"weight": 0.5'))
    edited = fuzzycore.load(path)
    assert edited.score is None and edited.rules[0].weight == 0.5
    assert "covers" not in str(edited) and "has been edited" in caplog.text
