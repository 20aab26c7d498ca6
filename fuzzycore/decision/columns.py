"""The names of a front's columns that are about estimates for new rows."""

from collections.abc import Iterable

EXPECTED, STANDARD_ERROR, CONSENSUS = (
    "expected_",
    "standard_error_",
    "consensus_",
)  # each before a measure's name
HELD_OUT_ROWS = "held_out_rows"
PENALISED_ERROR = "penalised_error"  # what the pick minimises


def loss_column(columns: Iterable[str]) -> str | None:
    """The column with the loss that is expected on new rows. It is the last of a front's estimates."""
    return next((name for name in reversed(list(columns)) if name.startswith(EXPECTED)), None)


def is_about_validation(name: str) -> bool:
    """Whether a column qualifies the estimates, and is no figure of the model itself."""
    return name.startswith((STANDARD_ERROR, CONSENSUS)) or name in (HELD_OUT_ROWS, PENALISED_ERROR)
