"""The lines of a printed model that say what its prediction stands for."""

from typing import TYPE_CHECKING

from fuzzycore.model.number_text import number_text

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

_MEANINGS = {
    "poisson": "the mean count",
    "gamma": "the mean amount",
    "huber": "a mean in which far outcomes count for less",
}


def outcome_lines(model: "Model") -> list[str]:
    """There are none under squared error, or for a classifier."""
    outcome = model.outcome
    if model.baseline:
        pairs = zip(model.baseline.times, model.baseline.hazards, strict=True)
        return [
            f"Loss cox: the prediction is a risk, the hazard of {outcome.event} as a multiple of the baseline's.",
            "Survival is exp(-risk \N{MULTIPLICATION SIGN} the baseline's cumulative hazard), "
            "which is linear between these times:",
            *(f"    {number_text(time)}: {number_text(hazard)}" for time, hazard in pairs),
        ]
    if outcome.quantile:
        return [f"Loss quantile: the prediction is the {number_text(outcome.quantile)} quantile."]
    if outcome.exposure is not None:
        return [f"Loss poisson: the prediction is the mean count for each unit of {outcome.exposure}."]
    if outcome.loss in _MEANINGS:
        return [f"Loss {outcome.loss}: the prediction is {_MEANINGS[outcome.loss]}."]
    return []
