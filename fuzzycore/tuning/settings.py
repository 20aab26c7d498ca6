"""What a user can ask of tuning."""

from pydantic import Field

from fuzzycore.errors import InputError
from fuzzycore.tasks.settings import Settings
from fuzzycore.tuning.ranges import Tuning


class TuningSettings(Settings):
    model: str | None = Field(None, description="The file of a model to tune.")
    tuning: Tuning = Field("lateral", description="Shift whole terms, or move each of their numbers.")
    freeze: tuple[str, ...] = Field((), description="The parts of the model that tuning leaves alone.")
    new_rules: int = Field(
        0, ge=0, le=200, description="How many rules from the data to offer beside its own."
    )


def refuse_tuning_options(settings: TuningSettings) -> None:
    """No other task takes them."""
    if str(settings.task or (settings.model and "tuning")) != "tuning":
        for name, about in TuningSettings.model_fields.items():
            if name not in Settings.model_fields and getattr(settings, name) != about.default:
                raise InputError(f"Only the task 'tuning' takes {name}.")
