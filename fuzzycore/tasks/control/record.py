"""A run's loop.json: the loop's settings and some responses, so that neither report nor export runs the plant."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fuzzycore.errors import InputError, problems

LOOP_FILE = "loop.json"

Response = list[list[float]]  # a time series for each signal in `shown`


class BaselineRecord(BaseModel):
    text: str
    row: dict[str, float]
    response: Response


class LoopRecord(BaseModel):
    """The content of the file. `Plant` and `LoopSettings` describe the fields that have the same names.

    A field with a default is one that version 1 lacks.
    """

    model_config = ConfigDict(allow_inf_nan=False, populate_by_name=True)

    format: Literal["fuzzy-islands loop"] = "fuzzy-islands loop"
    version: Literal[1, 2] = 2
    plant: str
    feedback: tuple[str, ...] = Field(alias="board")
    measured: tuple[str, ...] = ()
    tracked: int
    commands: tuple[str, ...]
    sample_time: float
    saturation: list[tuple[float, float]]
    most_moves: list[float] | None = None
    initial_command: list[float] | None = None
    filters: list[float]  # for each controller of the front
    incremental: bool
    model_is_whole: bool = False  # whether the model alone gives the commands, as for an environment
    objectives: tuple[str, ...] = ("error", "effort")
    limits: dict[str, float] = {}  # by the column that each is on
    printed: tuple[str, ...] = ()  # as in `Front`
    ranges: list[dict[str, tuple[float, float]]] = []  # for each controller, those of the signals in the test
    scenarios: int  # how many the figures rest on; the responses are those of the first
    interval: float  # between the points of a response
    shown: list[str]
    targets: list[list[float] | float]  # a time series for each output, or in version 1 one value
    responses: list[Response]
    baselines: list[BaselineRecord]

    @property
    def signals(self) -> tuple[str, ...]:
        """What is measured, in the order that the user gave."""
        return self.measured or self.feedback[: len(self.feedback) - 4 * self.tracked]

    @property
    def rest(self) -> list[float]:
        """Each command before the first sample."""
        return self.initial_command or [min(max(0.0, least), most) for least, most in self.saturation]


def read_record(content: bytes, source: str) -> LoopRecord:
    try:
        return LoopRecord.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"{source} is damaged: {problems(error)[0]}") from None
