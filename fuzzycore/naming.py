"""Users' own functions and classes are stored and sent to workers by name, as `module:name`, and never pickled."""

import pkgutil
from typing import Any

from fuzzycore.errors import InputError


def resolve(name: str) -> Any:
    """Import the object that `module:name` refers to."""
    try:
        return pkgutil.resolve_name(name)
    except SyntaxError as error:
        raise InputError(f"{name!r} cannot be imported: {error}.") from None
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{name!r} cannot be imported ({error}). Put its module on PYTHONPATH.") from None


def name_of(thing: Any) -> str:
    """The name by which another process finds a function or a class. Text is taken to be such a name."""
    if isinstance(thing, str):
        return thing
    name = f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '<object>')}"
    if "<" in name:
        raise InputError(
            f"Give a class or function from the top level of a module, or its name, not {thing!r}."
        )
    return name
