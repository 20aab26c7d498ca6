"""One small system in each format, and models that are hard to write for other tools."""

from dataclasses import replace

import numpy as np
from sample_models import TIPPER, X

from fuzzycore import System
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition, Rule

FLL = """Engine: fan  # a comment
InputVariable: heat
  range: 0 40
  lock-range: true
  term: cool Ramp 30 10
  term: hot Triangle 10 30 inf
OutputVariable: speed
  range: 0 9
  aggregation: Maximum
  defuzzifier: Centroid 900
  default: 1.5
  term: slow Triangle 0 1 2
  term: fast Rectangle 7 9 0.5
RuleBlock:
  implication: AlgebraicProduct
  rule: if heat is cool then speed is slow
  rule: if heat is hot then speed is fast with 0.5
"""
FCL = """FUNCTION_BLOCK fan (* a comment
over two lines *)
VAR_INPUT heat : REAL; END_VAR
VAR_OUTPUT speed : REAL; END_VAR
FUZZIFY heat
  TERM cool := (10, 1) (30, 0);
  TERM hot := (10, 0) (30, 1) (40, 1);
END_FUZZIFY
DEFUZZIFY speed
  TERM slow := 1; TERM fast := 8;
  METHOD : COGS; DEFAULT := 0;
END_DEFUZZIFY
RULEBLOCK main
  ACCU : MAX;
  RULE 1 : IF heat IS cool THEN speed IS slow;
  RULE 2 : IF NOT (heat IS cool)
           THEN speed IS fast WITH 0.5;
  RULE 3 : IF Heat IS Hot THEN speed IS fast WITH 0.25;
END_RULEBLOCK
END_FUNCTION_BLOCK
"""
FIS = """[System]
Name='fan'
Type='sugeno'
NumInputs=1
NumOutputs=1
NumRules=2
AndMethod='prod'
OrMethod='probor'
ImpMethod='prod'
AggMethod='max'
DefuzzMethod='wtaver'

[Input1]
Name='heat'
Range=[0 40]
NumMFs=1
MF1='cool':'trapmf',[-1 0 10 30]

[Output1]
Name='speed'
Range=[0 9]
NumMFs=2
MF1='slow':'constant',[1]
MF2='fast':'linear',[0.1 6]

[Rules]
1, 1 (1) : 1
-1, 2 (0.5) : 1
"""
TEXTS = {"rules": TIPPER, "fll": FLL, "fcl": FCL, "fis": FIS}


def named_like_keywords():
    variables = [replace(X, name=name, column=name) for name in ("RM", "_sum")]
    rules = (Rule(tuple(Condition(each, (0,), negated=True) for each in variables), "Sum", None, 2.0),)
    return Model("Sum", (), (1.0,), rules, ("RM", "_sum"))


def curved():
    system = System("hamacher product", "einstein sum")
    system.input("x", (0, 10), {"a": "cosine 5 6", "b": "sigmoid excess 3 1 7 3", "c": "trapezoid 2 2 5 8"})
    system.input("z", (0, 4), {"a": "bell 2 1 3", "b": "two gaussians 1 1 2 2"})
    system.output("y", (0, 9), {"a": "gaussian 2 1", "b": "sigmoid 7 2"}, aggregation="sum", default=np.nan)
    system.output("w", None, {"a": "sqrt(abs(z)) + log(2 + z)", "b": 3}, holds=True)
    system.rule("IF NOT x is a AND (z is a OR x is b) THEN y is a AND w is a")
    return system.rule("IF x is c OR z is b THEN y is b AND w is b WITH 0.5").model()
