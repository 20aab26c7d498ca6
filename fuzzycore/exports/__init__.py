"""A model as code or as a document. Each format is a module here with a function `write(model, ...)`."""

from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any

from fuzzycore.errors import InputError, unknown

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

FORMATS = ("sql", "python", "c", "markdown")


def export(model: "Model", format: str, **options: Any) -> str:
    """The model's text in one of FORMATS. Options that are None count as unset."""
    if format.lower() not in FORMATS:
        raise unknown("format", format, FORMATS)
    write = import_module(f"{__name__}.{format.lower()}").write
    given = {name: value for name, value in options.items() if value is not None}
    if unused := sorted(given.keys() - signature(write).parameters.keys()):
        raise InputError(f"The format {format} has no option {unused[0]!r}. Leave it out.")
    return write(model, **given)
