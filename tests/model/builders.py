"""Small models of each kind, made by hand."""

from fuzzycore.model.logic import MIN_MAX
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable, partition

X = Variable(
    "x", "x", terms=partition([0.0, 5.0, 10.0], ("low", "medium", "high")), fill=4.0, span=(0.0, 10.0)
)
Z = Variable("z", "z", terms=partition([1.0, 3.0], ("low", "high")), fill=2.0, span=(0.0, 4.0))
COLOUR = Variable("colour", "colour", "category", categories=("red", "green", "blue"))
Y = Variable("y", "y", span=(0.0, 10.0))
PREMISES = (
    (Condition(X, (0,)),),
    (Condition(X, (1, 2)), Condition(Z, (1,))),
    (Condition(X, (1,)), Condition(Z, (0,))),
)


def triangle(name, *corners):
    return Term(name, "triangle", tuple(map(float, corners)))


def constant(value):
    return Term("", "constant", (float(value),))


def concluding(premises, terms, output, default=5.0, inputs=(), **options):
    rules = tuple(
        Rule.concluding(premise, Conclusion("y", term), **options)
        for premise, term in zip(premises, terms, strict=True)
    )
    return Model("y", (), (default,), rules, ("x", "z"), outputs=(output,), inputs=inputs)


def additive():
    rules = tuple(
        Rule(each, "y", None, weight, 3) for each, weight in zip(PREMISES, (-2.0, 4.5, 1.25), strict=True)
    )
    return Model("y", (), (1.0,), rules, ("x", "z"))


def _classifier(default, single_winner):
    votes = zip(PREMISES, ("keep", "scrap", "keep"), (0.9, 0.8, 0.5), strict=True)
    rules = tuple(Rule(each, "fate", label, weight, 2) for each, label, weight in votes)
    return Model("fate", ("keep", "mend", "scrap"), default, rules, ("x", "z"), single_winner=single_winner)


def vote():
    return _classifier((0.0, 0.25, 0.1), False)


def winner():
    return _classifier((0.0, 0.01, 0.0), True)


def mixed():
    rules = (
        Rule((Condition(COLOUR, (0, 2), missing=True), Condition(X, (0, 1))), "y", None, 2.0),
        Rule((Condition(COLOUR, (1,), negated=True),), "y", None, 0.5),
        Rule((Condition(X, missing=True),), "y", None, 10.0),
    )
    return Model("y", (), (1.0,), rules, ("x", "colour"))


def singleton():
    return concluding(PREMISES, map(constant, (1, 8, 3)), Output(Y))


def tsk():
    lines = (
        Term("", "linear", (1.0, 0.5), inputs=("z",)),
        Term("", "linear", (8.0, -0.25, 2.0), inputs=("x", "z")),
    )
    return concluding(PREMISES, (*lines, constant(3)), Output(Y, default_strength=0.1), inputs=(X, Z))


def mamdani():
    terms = (triangle("A", 0, 2, 4), triangle("B", 6, 8, 10), triangle("C", 2, 5, 8))
    output = Output(Variable("y", "y", terms=terms, span=(0.0, 10.0)), "centroid", "maximum")
    return concluding(PREMISES, terms, output, logic=MIN_MAX)


def scatter():
    def gaussians(name, *pairs):
        terms = tuple(Term(f"about {centre:g}", "gaussian", (centre, width)) for centre, width in pairs)
        return Variable(name, name, terms=terms, span=(0.0, 10.0))

    x, z = gaussians("x", (2.0, 1.0), (7.0, 2.0)), gaussians("z", (1.0, 0.5), (3.0, 1.0))
    premises = [(Condition(x, (at,)), Condition(z, (at,))) for at in (0, 1)]
    return concluding(premises, map(constant, (1, 9)), Output(Y))


def type2():
    terms = (
        Term("low", "falling", (1.0, 7.0), lower=Term("", "falling", (0.0, 4.0), 0.8)),
        Term("medium", "triangle", (-1.0, 5.0, 11.0), lower=Term("", "triangle", (2.0, 5.0, 8.0), 0.8)),
        Term("high", "rising", (3.0, 9.0), lower=Term("", "rising", (6.0, 10.0), 0.8)),
    )
    x = Variable("x", "x", terms=terms, span=(0.0, 10.0))
    premises = ((Condition(x, (0,)),), (Condition(x, (1,)), Condition(Z, (1,))), (Condition(x, (2,)),))
    return concluding(premises, map(constant, (1, 8, 3)), Output(Y))


LEARNED = (additive, vote, winner, singleton, tsk, mamdani, scatter, type2)
