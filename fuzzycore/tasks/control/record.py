"""A run's loop.json: the wiring and some responses. With it, neither report nor export runs a user's plant."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from fuzzycore.errors import InputError, problems

LOOP_FILE = "loop.json"

Response = list[list[float]]  # a line for each of `shown`


class Compared(BaseModel):
    text: str
    row: dict[str, float]
    response: Response


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["fuzzy-islands loop"] = "fuzzy-islands loop"
    version: Literal[1] = 1
    plant: str
    board: tuple[str, ...]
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
    baselines: list[Compared]


def read_record(content: bytes, source: str) -> Record:
    try:
        return Record.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"{source} is damaged: {problems(error)[0]}") from None
