"""`help()` on a public class or function of fuzzycore describes every parameter and attribute."""

import inspect
import re
from functools import cached_property

import pytest

import fuzzycore
from fuzzycore import audit
from fuzzycore.audit import consistency, coverage, redundancy, similarity
from fuzzycore.explain.outputs import OutputExplanation
from fuzzycore.explain.scores import Explanation
from fuzzycore.model.combination import make_plan
from fuzzycore.model.inference import run
from fuzzycore.model.logic import Clause, Logic
from fuzzycore.model.model import Score
from fuzzycore.model.notation import Notation
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.plan import Inference, Plan
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable, partition

PUBLIC = [
    *(getattr(package, name) for package in (fuzzycore, audit) for name in package.__all__),
    *(Term, Variable, Notation, partition, Condition, Rule, Clause, Logic, Conclusion, Output, Score),
    *(Explanation, OutputExplanation, Inference, Plan, make_plan, run),
    *(coverage.coverage, coverage.Coverage, coverage.Gap),
    *(consistency.Pair, redundancy.Redundant, similarity.Neighbours),
]


def undescribed(function, text):
    """The parameters that have no line `name : type` with an indented description below it."""
    entries = re.findall(r"^\**([\w, ]+) : .+\n +\S", text or "", re.MULTILINE)
    described = {"self", "cls", *(name for entry in entries for name in entry.split(", "))}
    return [name for name in inspect.signature(function).parameters if name not in described]


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__name__)
def test_help_is_enough(thing):
    assert thing.__doc__
    if not (inspect.isclass(thing) and issubclass(thing, Exception)):
        texts = [inspect.getdoc(each) for each in getattr(thing, "__mro__", [thing])]
        assert undescribed(thing, "\n".join(texts)) == []
    for name, member in vars(thing).items() if inspect.isclass(thing) else ():
        member = getattr(member, "__func__", member)
        if not name.startswith("_") and isinstance(member, property | cached_property):
            assert member.__doc__, name
        elif not name.startswith("_") and inspect.isfunction(member):
            assert member.__doc__ and undescribed(member, inspect.getdoc(member)) == [], name
