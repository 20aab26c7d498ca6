"""From the name of a kind of model to its form of rule and its membership functions."""

from typing import NamedTuple

from fuzzycore.encoding.forms.form import Form
from fuzzycore.encoding.forms.tail import SCATTER, STRAIGHT, TYPE2
from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import resolve
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.target import Target

# The first of each is the default. Only the form that a search uses is imported.
_FOR_NUMBERS = {
    "additive": "additive:Additive",
    "singleton": "averaged:Singleton",
    "mamdani": "averaged:Mamdani",
    "tsk": "linear:Linear",
}
_FOR_CLASSES = {"vote": "vote:Vote", "winner": "winner:Winner"}
# The membership functions that may stand before a form's name, and the regressor that each is alone.
_SETS = {"scatter": (SCATTER, "tsk"), "type2": (TYPE2, "singleton")}
# Beyond this a descent has so many parameters that a child takes seconds.
_MOST_RULES = 100


class Kind(NamedTuple):
    form: type[Form]
    sets: int


def kind_names(for_classes: bool) -> list[str]:
    default, *others = _FOR_CLASSES if for_classes else _FOR_NUMBERS
    joined = [f"{sets}-{name}" for sets in _SETS for name in others if (sets, name) != ("type2", "mamdani")]
    return [default, *others, *_SETS, *joined]


def choose_kind(target: Target, settings: SupervisedOptions) -> Kind:
    for_classes = bool(target.classes)
    known = kind_names(for_classes)
    kind = settings.kind.lower() if settings.kind else known[0]
    if kind not in known and kind in kind_names(not for_classes):
        raise InputError(
            f"The kind {kind!r} cannot predict {target.name!r}, which is taken as "
            f"{'classes' if for_classes else 'numbers'}. Choose from {', '.join(known)}, or set the task."
        )
    if kind not in known:
        raise unknown("kind", kind, known)
    prefix, _, name = kind.partition("-")
    sets, alone = _SETS.get(prefix, (STRAIGHT, prefix))
    name = name or ("winner" if for_classes and sets != STRAIGHT else alone)
    form = resolve(f"fuzzycore.encoding.forms.{(_FOR_NUMBERS | _FOR_CLASSES)[name]}")
    if not form.adds_up:
        _check(target, settings, kind, sets)
    return Kind(form, sets)


def _check(target: Target, settings: SupervisedOptions, kind: str, sets: int) -> None:
    if settings.monotone:
        raise InputError(
            f"Monotone constraints hold by construction only where rules add up, and those of a {kind} model "
            "do not. Leave the kind unset, or drop the constraints."
        )
    if (loss := target.outcome.loss) != "squared":
        raise InputError(
            f"A {kind} model is fitted by least squares, and not by {loss} loss. Leave the kind unset."
        )
    if sets == SCATTER and (settings.terms or "gm3m" in (*(settings.objectives or ()), *settings.limits)):
        asked = "Your own terms need" if settings.terms else "gm3m needs"
        raise InputError(
            f"{asked} one partition for each variable, and a {kind} model's rules have their own sets."
        )
    if (settings.max_rules or 0) > _MOST_RULES:
        raise InputError(f"A {kind} model has at most {_MOST_RULES} rules, not {settings.max_rules}.")
