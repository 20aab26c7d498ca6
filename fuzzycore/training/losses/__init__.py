"""The losses that a model can be trained with. Each is one module, with a subclass of `loss.Loss`."""

from typing import TYPE_CHECKING

from fuzzycore.naming import resolve

if TYPE_CHECKING:
    from fuzzycore.training.losses.loss import Loss

# Those for a number, by the name that the option `loss` takes. The first is the default.
LOSSES = {
    "squared": f"{__name__}.squared:Squared",
    "poisson": f"{__name__}.poisson:Poisson",
    "gamma": f"{__name__}.gamma:Gamma",
    "huber": f"{__name__}.huber:Huber",
    "quantile": f"{__name__}.quantile:Quantile",
}


def loss_for_numbers(name: str) -> type["Loss"]:
    """One of LOSSES, or "cox", which the option `event` asks for."""
    return resolve(f"{__name__}.cox:Cox" if name == "cox" else LOSSES[name])


def loss_for_classes(shares_a_score: bool) -> type["Loss"]:
    return resolve(f"{__name__}.logistic:Logistic" if shares_a_score else f"{__name__}.softmax:Softmax")
