"""Build a model from an expert's variables and rules. The readers of all text formats do so through `System`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import ceil, isfinite, isinf
from typing import Any, cast

import numpy as np

from fuzzycore.errors import InputError, unknown
from fuzzycore.io.formats.sentences import Names, Sentence, Vocabulary
from fuzzycore.io.formats.shapes import parse_term
from fuzzycore.model.checks import check_rule, check_variable
from fuzzycore.model.logic import DUALS, Logic, SNorm, TNorm
from fuzzycore.model.model import Model
from fuzzycore.model.output import MAX_RESOLUTION, RESOLUTION, Conclusion, Defuzzifier, Output
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable, partition

MOST_VARIABLES = 10_000
MOST_OUTPUTS = 1000  # or classes
MOST_RULES = 20_000
# The limit on the terms that all conditions name, plus the parameters of all consequents.
MOST_NAMED = 5_000_000
_SAMPLES_ACROSS_A_TERM = 100
_DEFAULT_CERTAINTY = 1e-6

Span = tuple[float, float] | None
Terms = Mapping[str, str | float] | Sequence[str] | Sequence[Term]


class System:
    """A fuzzy system that is being written. Declare its inputs and outputs, add its rules, and then call `model`.

    Parameters
    ----------
    conjunction : str, default="minimum"
        The t-norm for AND, such as "minimum" or "product". `fuzzycore.model.logic.Logic` lists all the norms.
    disjunction : str, optional
        The s-norm for OR, such as "maximum". By default it is the dual of `conjunction`.
    implication : str, default="minimum"
        The t-norm with which a rule's strength cuts or scales the fuzzy set of its consequent.

    Attributes
    ----------
    logic : Logic
        The three operators. A rule takes those that the system has when it is added.
    inputs : dict of str to Variable
        The inputs so far, by name.
    outputs : dict of str to Output
        The numeric outputs so far, by name.
    rules : list of Rule
        The rules so far.

    Examples
    --------
    >>> system = System().input("heat", (10, 30), ["cool", "hot"]).output("fan", (0, 9))
    >>> system = system.rule("IF heat is cool THEN fan is 1").rule("IF heat is hot THEN fan is 8")
    >>> system.model().predict([[20]])
    array([4.5])
    """

    def __init__(
        self, conjunction: TNorm = "minimum", disjunction: SNorm | None = None, implication: TNorm = "minimum"
    ) -> None:
        self.logic = Logic(conjunction, disjunction or DUALS.get(conjunction, "maximum"), implication)
        self.inputs: dict[str, Variable] = {}
        self.outputs: dict[str, Output] = {}
        self.rules: list[Rule] = []
        self._defaults: dict[str, float] = {}
        self._classes: Variable | None = None
        self._vocabulary: tuple[Vocabulary, Names, frozenset[str]] | None = None
        self._named = 0

    def input(
        self,
        name: str,
        span: Span = None,
        terms: Terms = (),
        gap: float | None = None,
        clipped: bool = False,
        column: str | None = None,
    ) -> "System":
        """Declare an input variable.

        Parameters
        ----------
        name : str
            The name that rules use.
        span : (float, float), optional
            The range of its values, or universe of discourse.
        terms : dict, list of str or list of Term, default=()
            A dict maps each term's name to its membership function, such as "triangle 0 5 10". Names alone
            become evenly spaced triangles over `span`, or categories if there is no span.
        gap : float, optional
            The number that a missing value counts as. Without one, no condition holds on it but "is missing".
        clipped : bool, default=False
            Whether a value outside `span` counts as its nearer end.
        column : str, optional
            The table's column, if it is not called `name`.

        Returns
        -------
        System
            The system itself.
        """
        variable = self._variable(name, span, terms, clipped)
        if gap is not None and not isfinite(gap):
            raise InputError(f"A missing value in {name!r} must count as a finite number.")
        # On an input, a constant term is a membership function with the same degree everywhere.
        sets = tuple(
            replace(term, shape="points", parameters=(0.0, *term.parameters))
            if term.shape == "constant"
            else term
            for term in variable.terms
        )
        self.inputs[name] = replace(
            variable, column=column or name, terms=sets, fill=float(gap or 0), fills_gaps=gap is not None
        )
        return self

    def output(
        self,
        name: str,
        span: Span = None,
        terms: Terms = (),
        defuzzifier: Defuzzifier | None = None,
        aggregation: SNorm | None = None,
        default: float | str | None = None,
        resolution: int | None = None,
        holds: bool = False,
        clipped: bool = False,
    ) -> "System":
        """Declare an output variable.

        Parameters
        ----------
        name : str
            The name that rules use.
        span : (float, float), optional
            The range of its values. Fuzzy sets are sampled over it, or without one over the extent of the
            terms.
        terms : dict, list of str or list of Term, default=()
            As for `input`. A dict may also map names to numbers or to arithmetic in the inputs. Names without
            a span are the classes of a single-winner classifier, which then has no other output.
        defuzzifier : str, optional
            By default "centroid" for fuzzy sets, and "weighted average" for crisp terms.
            `fuzzycore.model.output.Output` lists the others.
        aggregation : str, optional
            The s-norm that joins the consequents. By default "maximum", or "sum" with a weighted defuzzifier.
        default : float or str, optional
            The answer where no rule fires. By default the middle of the range, or the first class.
        resolution : int, optional
            The number of points at which fuzzy sets are sampled. By default 1,000, or more if the narrowest
            term needs them to have 100.
        holds : bool, default=False
            Whether a row on which no rule fires repeats the answer of the row before.
        clipped : bool, default=False
            Whether the answer is kept within `span`.

        Returns
        -------
        System
            The system itself.
        """
        variable = self._variable(name, span, terms, clipped)
        if self._classes or (variable.is_category and self.outputs):
            raise InputError("A system that chooses a class has no other output.")
        if max(len(self.outputs) + 1, len(variable.categories)) > MOST_OUTPUTS:
            raise InputError(f"A system has at most {MOST_OUTPUTS:,} outputs or classes.")
        if variable.is_category:
            if defuzzifier or aggregation or resolution or holds or clipped:
                raise InputError(f"{name!r} is a class, so it takes no setting but a default.")
            chosen = 0 if default is None else variable.member(str(default))
            self._classes = variable
            self._defaults = {
                label: _DEFAULT_CERTAINTY * (at == chosen) for at, label in enumerate(variable.categories)
            }
            return self
        is_fuzzy = any(term.shape not in CRISP for term in variable.terms)
        defuzzifier = defuzzifier or ("centroid" if is_fuzzy else "weighted average")
        is_sampled = not defuzzifier.startswith("weighted")
        if is_sampled:
            variable = replace(variable, span=variable.reach)
            if variable.span and not isfinite(variable.span[1] - variable.span[0]):
                raise InputError(f"The terms of {name!r} reach too far to sample. Give it a range.")
        if resolution is None:
            resolution = _resolution(variable) if is_sampled else RESOLUTION
        aggregation = aggregation or ("maximum" if is_sampled else "sum")
        output = Output(variable, defuzzifier, aggregation, resolution, holds=holds)
        for term in variable.terms if is_sampled else ():
            output.check(term)
        if isinstance(default, str) or (default is not None and isinf(default)):
            raise InputError(f"The default of {name!r} must be a finite number, not {default!r}.")
        self.outputs[name] = output
        self._defaults[name] = sum(variable.reach or ()) / 2 if default is None else float(default)
        return self

    def rule(self, text: str) -> "System":
        """Add a rule.

        Parameters
        ----------
        text : str
            Such as "IF service is poor OR food is not very good THEN tip is low WITH 0.5". docs/models.md has
            the grammar.

        Returns
        -------
        System
            The system itself.
        """
        self.sentence(text)
        return self

    def sentence(self, text: str) -> set[str]:
        """Add a rule as `rule` does, and say which operators its antecedent needs. The readers of files use this.

        Parameters
        ----------
        text : str
            The rule.

        Returns
        -------
        set of str
            Those of "and" and "or" that the antecedent uses.
        """
        if self._vocabulary is None:
            results = [self._classes] if self._classes else [each.variable for each in self.outputs.values()]
            vocabulary = Vocabulary([*self.inputs.values(), *results])
            self._vocabulary = (
                vocabulary,
                Names(each.name for each in results),
                frozenset(vocabulary.variables),
            )
        vocabulary, targets, names = self._vocabulary
        sentence = Sentence(text, vocabulary)
        conditions, premise = sentence.premise()
        said, weight = sentence.conclusions(targets, vocabulary.members), sentence.weight()
        if self._classes:
            (target, hedges, label), *others = said
            if hedges or others or any(each.variable is self._classes for each in conditions):
                raise InputError("A rule for a class tests inputs and concludes one class, with no hedge.")
            self._classes.member(label)
            self.add(Rule(conditions, target, label, weight, premise=premise, logic=self.logic))
        else:
            conclusions = [
                Conclusion(target, self._term(target, word, names), hedges) for target, hedges, word in said
            ]
            self.add(
                Rule.concluding(conditions, *conclusions, weight=weight, premise=premise, logic=self.logic)
            )
        return sentence.joins

    def add(self, rule: Rule) -> None:
        """Add a rule that is already an object.

        Parameters
        ----------
        rule : Rule
            A rule on the system's own variables. It keeps its own `logic`.
        """
        if len(self.rules) == MOST_RULES:
            raise InputError(f"A system has at most {MOST_RULES:,} rules.")
        self._named += sum(len(each.members) for each in rule.conditions)
        self._named += sum(len(each.term.parameters) for each in rule.conclusions)
        if self._named > MOST_NAMED:
            raise InputError(f"The rules of a system name at most {MOST_NAMED:,} terms and points in all.")
        check_rule(rule, self.outputs, is_signed=False)
        for conclusion in rule.conclusions:
            self.outputs[conclusion.target].check(conclusion.term)
        self.rules.append(rule)

    def change_conclusions(self, changes: Mapping[str, Callable[[Term], Term]]) -> None:
        """Replace the terms in the consequents of the rules so far.

        Parameters
        ----------
        changes : dict of str to callable
            For an output's name, a function from each concluded term to the one that replaces it.
        """
        for at, rule in enumerate(self.rules if changes else ()):
            conclusions = tuple(
                replace(each, term=changes[each.target](each.term)) if each.target in changes else each
                for each in rule.conclusions
            )
            self.rules[at] = replace(rule, conclusions=conclusions)

    def join_equal_singletons(self) -> None:
        """Make the rules so far conclude one term for each distinct value, as in tools that aggregate by value."""

        def first_alike(variable: Variable) -> Callable[[Term], Term]:
            firsts = {replace(term, name=""): term for term in reversed(variable.terms)}
            return lambda term: firsts.get(replace(term, name=""), term)

        joined = (each for each in self.outputs.values() if not each.is_sampled and each.aggregation != "sum")
        self.change_conclusions({each.name: first_alike(each.variable) for each in joined})

    def model(self) -> Model:
        """Make the model of the system as it now is.

        Returns
        -------
        Model
        """
        if not (self.inputs and (self.outputs or self._classes)):
            raise InputError("Expected a system with at least one input and one output.")
        inputs, classes = tuple(self.inputs.values()), self._classes
        return Model(
            classes.name if classes else next(iter(self.outputs)),
            classes.categories if classes else (),
            tuple(self._defaults.values()),
            tuple(self.rules),
            tuple(variable.column for variable in inputs),
            outputs=tuple(self.outputs.values()),
            inputs=inputs,
            single_winner=bool(classes),
        )

    def _term(self, target: str, word: str, names: frozenset[str]) -> Term:
        variable = self.outputs[target].variable
        if word in variable.positions or self.outputs[target].is_sampled:
            return variable.term(word)
        if word.replace(" ", "").isidentifier() and word not in self.inputs:
            raise unknown(f"term of {target!r} named", word[:60], variable.member_names)
        return parse_term("", word, names)

    def _variable(self, name: str, span: Span, terms: Terms, clipped: bool) -> Variable:
        if not name or name in self.inputs or name in self.outputs:
            raise InputError(f"Expected a new name for a variable, but found {name!r}.")
        if len(self.inputs) + len(self.outputs) == MOST_VARIABLES:
            raise InputError(f"A system has at most {MOST_VARIABLES:,} variables.")
        if span is not None and not (len(span) == 2 and span[0] < span[1] and isfinite(span[1] - span[0])):
            raise InputError(
                f"The range of {name!r} needs two finite numbers, the lower one first, not {span}."
            )
        if clipped and not span:
            raise InputError(f"{name!r} is kept within its range, so it needs one.")
        self._vocabulary = None
        variable = Variable(name, name, span=span and (float(span[0]), float(span[1])), clipped=clipped)
        given: list[Any] = list(terms)
        if isinstance(terms, Mapping):
            names = frozenset([*self.inputs, *self.outputs])
            given = [parse_term(word, str(terms[word]), names) for word in terms]
        elif given and isinstance(given[0], str):
            if isinstance(terms, str) or len(given) < 2:
                raise InputError(f"{name!r} needs a list of two or more names.")
            if not span:
                variable, given = replace(variable, reading="category", categories=tuple(given)), []
            else:
                given = list(partition(np.linspace(*span, len(given)).tolist(), tuple(given)))
        variable = replace(variable, terms=cast(tuple[Term, ...], tuple(given)))
        check_variable(variable)
        return variable


def _resolution(variable: Variable) -> int:
    """A number of samples that is large enough for the narrowest term."""
    low, high = variable.span or (0.0, 0.0)
    widths = [reach[1] - reach[0] for term in variable.terms if (reach := term.reach) and reach[1] > reach[0]]
    needed = _SAMPLES_ACROSS_A_TERM * (high - low) / min(widths, default=np.inf)
    return max(RESOLUTION, ceil(min(MAX_RESOLUTION, needed) - 1e-6))
