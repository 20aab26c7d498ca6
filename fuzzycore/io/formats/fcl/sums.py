"""Write a weighted sum as a weighted average, which is all that jFuzzyLogic has, and read it back.

One more rule always fires, concludes 0 and has the weight SCALE. Beside that, the other strengths vanish from
the average's divisor in double precision. Each singleton is multiplied by SCALE, so the average equals the
sum.
"""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from functools import partial

from fuzzycore.errors import Inexpressible
from fuzzycore.io.formats.flat_system import FlatSystem
from fuzzycore.io.formats.identifiers import simple_name
from fuzzycore.io.formats.system import System
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import Term

ANYTHING = Term("anything", "points", (0.0, 1.0, 1.0, 1.0))
_DECADES = 20
SCALE = 10.0**_DECADES


def as_averages(flat: FlatSystem) -> FlatSystem:
    outputs, rules = list(flat.outputs), list(flat.rules)
    for at, (output, default) in enumerate(zip(flat.outputs, flat.defaults, strict=True)):
        if output.defuzzifier != "weighted sum":
            continue
        own = [rule for rule in rules if any(each.target == output.name for each in rule.conclusions)]
        always = [rule for rule in own if _always_fires(rule)]
        is_covered = any(rule.weight for rule in always) or (default == 0 and not output.holds)
        if not (always and is_covered and _can_be_scaled(output)):
            raise Inexpressible(f"it has no weighted sum, as {output.name!r} is.")
        taken = {name.lower() for name in output.variable.member_names}
        zero = Term(simple_name("zero", taken), "constant", (0.0,))
        terms = (*(_shifted(term, _DECADES) for term in output.variable.terms), zero)
        outputs[at] = replace(
            output, variable=replace(output.variable, terms=terms), defuzzifier="weighted average"
        )
        divisor = Conclusion(output.name, zero)
        rules.append(Rule.concluding(always[0].conditions, divisor, weight=SCALE, logic=always[0].logic))
    return replace(flat, outputs=outputs, rules=rules)


def restore_sums(system: System) -> None:
    """Undo `as_averages`, so that our own exports print the amounts that the model had."""
    uses = Counter((each.target, each.term) for rule in system.rules for each in rule.conclusions)
    averages = {
        name
        for name, output in system.outputs.items()
        if output.defuzzifier == "weighted average" and _can_be_scaled(output)
    }
    kept, changes = [], {}
    for rule in system.rules:
        output, zero = system.outputs[rule.target], rule.conclusions[0].term
        if output.name in averages and _is_divisor(rule) and uses[output.name, zero] == 1:
            averages.remove(output.name)
            changes[output.name] = restored = partial(_shifted, decades=-_DECADES)
            terms = tuple(restored(term) for term in output.variable.terms if term != zero)
            variable = replace(output.variable, terms=terms)
            system.outputs[output.name] = replace(output, variable=variable, defuzzifier="weighted sum")
        else:
            kept.append(rule)
    system.rules = kept
    system.change_conclusions(changes)


def _is_divisor(rule: Rule) -> bool:
    """Whether this is the extra rule that `as_averages` adds."""
    return (
        rule.weight == SCALE
        and _always_fires(rule)
        and [(each.term.parameters, each.hedges) for each in rule.conclusions] == [((0,), ())]
    )


def _can_be_scaled(output: Output) -> bool:
    return output.aggregation in ("sum", "maximum") and all(
        term.shape in ("constant", "linear") for term in output.variable.terms
    )


def _always_fires(rule: Rule) -> bool:
    tested = [
        (term.shape, term.parameters, each.all_hedges) for each in rule.conditions for term in each.terms
    ]
    return tested == [(ANYTHING.shape, ANYTHING.parameters, ())] and not rule.premise


def _shifted(term: Term, decades: int) -> Term:
    """A constant or linear term times a power of ten, with the same digits."""
    return replace(
        term, parameters=tuple(float(Decimal(str(each)).scaleb(decades)) for each in term.parameters)
    )
