"""A model as it prints, under a header, so that an expert can edit it and `fuzzycore.load` can read it back."""

from dataclasses import replace

from fuzzycore.errors import Inexpressible, InputError
from fuzzycore.io.formats.printed.header import header_lines
from fuzzycore.io.formats.printed.reading import read
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import STRAIGHT
from fuzzycore.quoting import printable

_GUIDE = """\
# You may change, add and delete rules, and change the start, the threshold and what a missing value counts as.
# The other lines below, and the remarks in square brackets, describe the model as it was and are not read back."""


def write(model: Model) -> str:
    """Where a category's name could be read in two ways, as "east or west" can, all categories are put in quotes."""
    if any(line != printable(line) for line in map(str, model.rules)):
        raise Inexpressible("a name in its rules holds a control character. Keep the model as JSON.")
    header, lines = [*header_lines(model), _GUIDE, ""], str(printable(model)).split("\n")
    if _reads_back(text := "\n".join([*header, *lines, ""]), model):
        return text
    quoted = {
        f"{number:2}. {rule}": f"{number:2}. {replace(rule, conditions=tuple(map(_quoted, rule.conditions)))}"
        for number, rule in enumerate(model.rules, 1)
    }
    if _reads_back(text := "\n".join([*header, *(quoted.get(line, line) for line in lines), ""]), model):
        return text
    raise Inexpressible("one of its names could be read in two ways. Keep the model as JSON.")


def _quoted(condition: Condition) -> Condition:
    variable = condition.variable
    categories = tuple(f'"{name}"' for name in variable.categories)
    return (
        replace(condition, variable=replace(variable, categories=categories))
        if variable.is_category
        else condition
    )


def _reads_back(text: str, model: Model) -> bool:
    try:
        return list(map(_meaning, read(text).rules)) == list(map(_meaning, model.rules))
    except InputError:
        return False


def _meaning(rule: Rule) -> tuple:
    """What decides a rule's firing strength and its effect, whatever its terms are called."""
    conclusions = [(each.target, each.hedges, replace(each.term, name="")) for each in rule.conclusions]
    return rule.label, f"{rule.weight:.9g}", conclusions, rule.premise_text(lambda each: repr(_test(each)))


def _test(condition: Condition) -> tuple:
    terms, tested = condition.terms, (condition.variable.name, condition.missing, condition.all_hedges)
    if not terms:
        return *tested, sorted(condition.members)
    if all(term.shape in STRAIGHT and not term.lower for term in terms):
        return *tested, [f"{corner + 0.0:.12g}" for corner in condition.corners], float(terms[0].height)
    return *tested, terms
