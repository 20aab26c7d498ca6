"""The methods by name, and the options that each takes."""

from collections.abc import Callable, Iterable
from inspect import signature
from typing import NamedTuple

from fuzzycore.errors import InputError, unknown
from fuzzycore.methods import associative, direct, gradient, rulesets, scatter, thrift
from fuzzycore.methods.recipe import Recipe
from fuzzycore.model.model import Model
from fuzzycore.tasks.supervised.options import SupervisedOptions

Maker = Callable[..., Model | Recipe]

REGRESSORS: dict[str, Maker] = {
    "wang-mendel": direct.wang_mendel,
    "anfis": gradient.anfis,
    "hyfis": gradient.hyfis,
    "subtractive-clustering": direct.subtractive_clustering,
    "denfis": direct.denfis,
    "fir-dm": gradient.fir_dm,
    "fs-hgd": direct.fs_hgd,
    "thrift": thrift.Thrift,
    "mogul": scatter.Mogul,
    "imofm": scatter.Imofm,
    "imofm-mamdani": scatter.MamdaniImofm,
}
CLASSIFIERS: dict[str, Maker] = {
    "chi": direct.chi,
    "ishibuchi-weights": direct.ishibuchi_weights,
    "gccl": rulesets.Gccl,
    "fh-gbml": rulesets.FhGbml,
    "slave": rulesets.Slave,
    "farc-hd": associative.FarcHd,
    "granularity-learning": associative.GranularityLearning,
}
METHODS = REGRESSORS | CLASSIFIERS

_RANGES = {"labels": (2, 25), "rules": (2, 200), "radius": (0.01, 2), "power": (0.1, 20), "ridge": (0, 1)}
_FOR_ALL = {
    *("method", "method_options", "target", "task", "seed", "weights", "class_weight", "exclude"),
    *("folds", "groups", "ordered_by", "lags", "table", "read", "workers", "address"),
}
_FOR_SEARCHES = {"epochs", "time", "islands", "topology", "population", "generations", "lag"}


class Method(NamedTuple):
    name: str
    maker: Maker
    options: dict[str, float]

    @property
    def recipe(self) -> type[Recipe] | None:
        return self.maker if isinstance(self.maker, type) and issubclass(self.maker, Recipe) else None

    def settled(self, settings: SupervisedOptions) -> SupervisedOptions:
        """A search with one result has nothing to pick, so one held-out part is enough to validate it."""
        once = self.recipe and not self.recipe.trades and not settings.folds
        return settings.model_copy(update={"folds": 1}) if once else settings


def choose_method(settings: SupervisedOptions, search_options: Iterable[str] = ()) -> Method:
    """The method that the settings name. It refuses any of them, or of the search's, that it would not honour.

    `search_options` are the names of those that the user has set.
    """
    if settings.method is None:
        raise InputError("Options of a method are given, but no method. Name one.")
    if (name := settings.method.lower()) not in METHODS:
        raise unknown("method", settings.method, METHODS)
    method = Method(name, METHODS[name], {})
    taken = _FOR_ALL | (_FOR_SEARCHES if method.recipe else set())
    if method.recipe and method.recipe.trades:
        taken.add("front_size")
    changed = dict.fromkeys([*settings.model_dump(exclude_defaults=True), *search_options])
    if given := [key for key in changed if key not in taken]:
        raise InputError(
            f"The method {name} does not take {', '.join(given)}. Leave that unset, or the method."
        )
    defaults = {
        key: each.default for key, each in signature(method.maker).parameters.items() if key in _RANGES
    }
    for key, value in settings.method_options.items():
        if key not in defaults:
            raise InputError(
                f"The method {name} has no option {key!r}. It has {', '.join(defaults) or 'none'}."
            )
        (least, most), kind = _RANGES[key], type(defaults[key])
        if not least <= value <= most or kind(value) != value:
            number = "a whole number" if kind is int else "a number"
            raise InputError(f"The option {key} of {name} is {number} from {least} to {most}, not {value:g}.")
        method.options[key] = kind(value)
    return method
