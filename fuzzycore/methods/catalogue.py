"""The methods by name, and the options that each takes."""

from collections.abc import Callable, Iterable
from inspect import signature
from typing import NamedTuple

from fuzzycore.errors import InputError, unknown
from fuzzycore.methods.anfis import anfis
from fuzzycore.methods.chi import chi
from fuzzycore.methods.components.evolutionary import EvolutionaryMethod
from fuzzycore.methods.denfis import denfis
from fuzzycore.methods.farc_hd import FarcHd
from fuzzycore.methods.fh_gbml import FhGbml
from fuzzycore.methods.fir_dm import fir_dm
from fuzzycore.methods.fs_hgd import fs_hgd
from fuzzycore.methods.gccl import Gccl
from fuzzycore.methods.granularity_learning import GranularityLearning
from fuzzycore.methods.hyfis import hyfis
from fuzzycore.methods.imofm import Imofm, MamdaniImofm
from fuzzycore.methods.ishibuchi_weights import ishibuchi_weights
from fuzzycore.methods.mogul import Mogul
from fuzzycore.methods.slave import Slave
from fuzzycore.methods.subtractive_clustering import subtractive_clustering
from fuzzycore.methods.thrift import Thrift
from fuzzycore.methods.wang_mendel import wang_mendel
from fuzzycore.model.model import Model
from fuzzycore.tasks.supervised.options import SupervisedOptions

# It takes a `TrainingSet` and the method's options. A function gives the model, and a class is the search for it.
Maker = Callable[..., Model | EvolutionaryMethod]

REGRESSORS: dict[str, Maker] = {
    "wang-mendel": wang_mendel,
    "anfis": anfis,
    "hyfis": hyfis,
    "subtractive-clustering": subtractive_clustering,
    "denfis": denfis,
    "fir-dm": fir_dm,
    "fs-hgd": fs_hgd,
    "thrift": Thrift,
    "mogul": Mogul,
    "imofm": Imofm,
    "imofm-mamdani": MamdaniImofm,
}
CLASSIFIERS: dict[str, Maker] = {
    "chi": chi,
    "ishibuchi-weights": ishibuchi_weights,
    "gccl": Gccl,
    "fh-gbml": FhGbml,
    "slave": Slave,
    "farc-hd": FarcHd,
    "granularity-learning": GranularityLearning,
}
METHODS = REGRESSORS | CLASSIFIERS

_RANGES = {"labels": (2, 25), "rules": (2, 200), "radius": (0.01, 2), "power": (0.1, 20), "ridge": (0, 1)}
_FOR_ALL = {
    *("method", "method_options", "target", "task", "seed", "weights", "class_weight", "exclude"),
    *("positive", "threshold"),
    *("folds", "groups", "ordered_by", "lags", "keep_extremes", "table", "read", "workers", "address"),
}
_FOR_SEARCHES = {"epochs", "time", "islands", "topology", "population", "generations", "lag"}


class Method(NamedTuple):
    name: str
    maker: Maker
    options: dict[str, float]

    @property
    def search(self) -> type[EvolutionaryMethod] | None:
        """The method's class, or None if it needs no search."""
        return (
            self.maker
            if isinstance(self.maker, type) and issubclass(self.maker, EvolutionaryMethod)
            else None
        )

    def settled(self, settings: SupervisedOptions) -> SupervisedOptions:
        """A search with one result has nothing to pick, so one held-out part is enough to validate it."""
        once = self.search and not self.search.gives_front() and not settings.folds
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
    taken = _FOR_ALL | (_FOR_SEARCHES if method.search else set())
    if method.search and method.search.gives_front():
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
