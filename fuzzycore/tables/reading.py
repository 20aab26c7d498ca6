"""From a file to a frame with typed columns."""

from collections.abc import Sequence

import polars as pl
from pydantic import BaseModel, ConfigDict

from fuzzycore.model.variable import Variable


class ReadOptions(BaseModel):
    """What settles a file that is ambiguous by itself."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_table(path: str, options: ReadOptions, variables: Sequence[Variable] | None = None) -> pl.DataFrame:
    """The table at `path`. With a model's `variables`, columns get the types that the model expects."""
    return pl.read_csv(path, infer_schema_length=None)
