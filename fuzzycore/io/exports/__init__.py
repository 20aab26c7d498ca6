"""Export a model as code or as a document. Each format is a module with a function `write(model, ...)`.

The code exports all print the same list of expressions, which `formula` makes from the model's program.
"""

from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any

from fuzzycore.errors import Inexpressible, InputError, unknown
from fuzzycore.naming import resolve

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

EXCHANGED = ("fll", "fcl", "fis")  # These can also be read, and their modules are in fuzzycore.io.formats.
FORMATS = ("sql", "python", "c", "onnx", "scorecard", "text", "markdown", *EXCHANGED)


def export(model: "Model", format: str, **options: Any) -> str | bytes:
    """The model in one of FORMATS, or by a user's `module:function`. Options that are None count as unset."""
    if ":" in format:
        if not callable(write := resolve(format)):
            raise InputError(f"{format!r} is not a function. An export takes a model and returns text.")
    elif (format := format.lower()) in FORMATS:
        write = import_module(f"{'fuzzycore.io.formats' if format in EXCHANGED else __name__}.{format}").write
    else:
        raise unknown("format", format, FORMATS)
    given = {name: value for name, value in options.items() if value is not None}
    if unused := sorted(given.keys() - signature(write).parameters.keys()):
        raise InputError(f"The format {format} has no option {unused[0]!r}. Leave it out.")
    try:
        if format in EXCHANGED and model.link != "identity":
            raise Inexpressible("its rules multiply, and the format has only sums and averages.")
        text = write(model, **given)
    except Inexpressible as error:
        raise InputError(f"The format {format} cannot hold this model: {error}") from None
    if not isinstance(text, bytes if format == "onnx" else str):
        raise InputError(f"{format!r} returned {type(text).__name__}, but an export returns text.")
    return text
