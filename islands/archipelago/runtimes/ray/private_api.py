"""All that we use of Ray's private interface. Only a Ray on this machine needs it, and a cluster's jobs never do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import ray

from fuzzycore.errors import InputError


@contextmanager
def on_loopback() -> Iterator[None]:
    """Have Ray bind loopback. It reads the variable for that as it is first imported, which may have been before."""
    with _replaced("ray._private.ray_constants", "ENABLE_RAY_CLUSTER", False):
        yield


@contextmanager
def without_api_server() -> Iterator[None]:
    """The API server asks the clouds' metadata addresses who it is, and no option stops that."""
    with _replaced("ray._private.node:Node", "start_api_server", lambda *arguments, **options: None):
        yield


@contextmanager
def with_own_token() -> Iterator[None]:
    """Ray keeps the first token that it reads, but a process may use a cluster before or after a private Ray."""
    loader = "ray._raylet:AuthenticationTokenLoader"
    _owner(loader, "instance")
    forget: Callable[[], None] = _owner(loader, "reset_cache").instance().reset_cache
    forget()
    try:
        yield
    finally:
        forget()


@contextmanager
def _replaced(name: str, attribute: str, value: Any) -> Iterator[None]:
    owner = _owner(name, attribute)
    before = getattr(owner, attribute)
    setattr(owner, attribute, value)
    try:
        yield
    finally:
        setattr(owner, attribute, before)


def _owner(name: str, attribute: str) -> Any:
    try:
        getattr(owner := resolve_name(name), attribute)
    except (ImportError, AttributeError):
        raise InputError(
            f"Ray {ray.__version__} lacks {attribute}, without which it cannot be kept private to this machine. "
            "Search with --workers 1 or on a cluster, or install 'ray<2.62'."
        ) from None
    return owner
