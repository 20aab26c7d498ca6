"""A very small job of each task, on files in the current folder."""

import numpy as np
import polars as pl
from made_tables import patients

import fuzzycore

ROWS = 240
_BUDGET = {"epochs": 2, "islands": 1, "population": 8, "generations": 2, "workers": 1}
LAG = {"numerator": [1], "denominator": [1, 1]}
JOBS = {
    task: {"task": task} | _BUDGET | options
    for task, options in {
        "classification": {"table": "ill.csv", "target": "ill", "folds": 1},
        "regression": {"table": "days.csv", "target": "days", "folds": 1},
        "tuning": {"table": "days.csv", "model": "expert.json"},
        "associations": {"table": "ill.csv"},
        "subgroups": {"table": "ill.csv", "target": "ill"},
        "control": {
            "plant": LAG,
            "scenarios": {"duration": 2, "sample_time": 0.1, "saturation": 4, "count": 2},
        },
        "problem": {"problem": "pygmo:zdt"},
    }.items()
}


def system(inputs, output):
    """The output rises with each input."""
    made = fuzzycore.System().output(*output, ["low", "high"])
    for name, span in inputs.items():
        made = made.input(name, span, ["low", "middling", "high"])
        for term, word in {"low": "low", "middling": "low", "high": "high"}.items():
            made = made.rule(f"IF {name} is {term} THEN {output[0]} is {word}")
    return made.model()


def write_files(folder):
    """Each table has text, gaps, a column of weights, one of groups and one of times."""
    inputs, targets = patients(ROWS)
    visit = np.arange(ROWS)
    inputs = inputs.fill_nan(None).with_columns(weight=1 + visit % 3, clinic=visit % 7, visit=visit)
    for target in targets:
        inputs.with_columns(target).write_csv(folder / f"{target.name}.csv")
        inputs.with_columns(target)[::2].write_csv(folder / f"half-{target.name}.csv")
        inputs.select("age", "dose", "weight", target)[:80].write_csv(folder / f"plain-{target.name}.csv")
    inputs.with_columns(targets["days"].clone().scatter(0, 99_999)).write_csv(folder / "slip.csv")
    system({"age": (18, 90), "dose": (0, 80)}, ("days", (0, 50))).save(folder / "expert.json")
    novice = fuzzycore.System().input("age", (18, 90), {"old": "gaussian 70 15"}).output("days", (0, 50))
    novice.rule("IF age is old THEN days is 30").rule("IF age is not old THEN days is 15").model().save(
        folder / "novice.json"
    )
    triage = fuzzycore.System().input("noise", (-2, 2), ["low", "high"]).output("ill", None, ["no", "yes"])
    triage.rule("IF noise is high THEN ill is yes").model().save(folder / "triage.json")
    system({"error": (-1, 1)}, ("u", (-4, 4))).save(folder / "controller.json")

    rng = np.random.default_rng(0)
    baskets = [
        [pair, f"{pair}-refill"] + ["bag"] * (rng.random() < 0.5) for pair in rng.choice(list("abc"), ROWS)
    ]
    (folder / "baskets.csv").write_text("".join(f"{','.join([*items, 'x'][:3])}\n" for items in baskets))
    bought = [(at, at // 2, item, item[0], 1 + at % 9) for at, items in enumerate(baskets) for item in items]
    pl.DataFrame(bought, ["order", "day", "good", "brand", "count"], orient="row").write_csv(
        folder / "bought.csv"
    )
