"""What a user can ask of tuning."""

from pydantic import Field

from fuzzycore.tasks.supervised.options import Settings
from fuzzycore.tasks.tuning.ranges import Tuning


class TuningSettings(Settings):
    model: str | None = Field(None, description="The file of a model to tune.")
    tuning: Tuning = Field("lateral", description="Shift whole terms, or move each of their numbers.")
    freeze: tuple[str, ...] = Field((), description="The parts of the model that tuning leaves alone.")
    new_rules: int = Field(
        0, ge=0, le=200, description="How many rules from the data to offer beside its own."
    )
