"""An expert's fan controller is tuned on a log of what the operators really did, and set beside a learned one."""

import numpy as np
import polars as pl

import fuzzycore
from islands import FuzzyRegressor, tune

rng = np.random.default_rng(0)
heat, damp = rng.uniform(10, 35, 600), rng.uniform(20, 90, 600)
fan = 1 + 6 / (1 + np.exp(12 - heat / 2)) + damp / 60 + rng.normal(0, 0.2, 600)
log = pl.DataFrame({"heat": heat, "damp": damp, "fan": fan})

expert = (
    fuzzycore.System()
    .input("heat", (10, 35), ["cool", "mild", "hot"])
    .input("damp", (20, 90), ["dry", "humid"])
    .output("fan", (0, 10), ["slow", "steady", "fast"])
    .rule("IF heat is cool THEN fan is slow")
    .rule("IF heat is mild AND damp is dry THEN fan is slow")
    .rule("IF heat is mild AND damp is humid THEN fan is steady")
    .rule("IF heat is hot THEN fan is fast")
    .rule("IF damp is dry THEN fan is slow")
    .model()
)

# Whatever the log says, the rule for hot days stays, and some rule fires on nearly every row.
front = tune(expert, log, freeze=["rule 4"], limits={"gm3m": 0.5, "uncovered": 0.01})
print(front, front[front.pick], sep="\n\n")

learned = FuzzyRegressor(kind="tsk", max_rules=3, random_state=0).fit(log.drop("fan"), log["fan"])
print(f"\n{learned.model_}")
