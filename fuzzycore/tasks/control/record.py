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
    """The content of the file. `Plant` and `LoopSettings` describe the fields that have the same names."""

    model_config = ConfigDict(allow_inf_nan=False, populate_by_name=True)

    format: Literal["fuzzy-islands loop"] = "fuzzy-islands loop"
    version: Literal[1] = 1
    plant: str
    feedback: tuple[str, ...] = Field(alias="board")
    tracked: int
    commands: tuple[str, ...]
    sample_time: float
    saturation: list[tuple[float, float]]
    filters: list[float]  # for each controller of the front
    incremental: bool
    scenarios: int  # how many the figures rest on; the responses are those of the first
    interval: float  # between the points of a response
    shown: list[str]
    targets: list[float]
    responses: list[Response]
    baselines: list[BaselineRecord]


def read_record(content: bytes, source: str) -> LoopRecord:
    try:
        return LoopRecord.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"{source} is damaged: {problems(error)[0]}") from None
