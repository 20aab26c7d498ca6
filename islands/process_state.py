"""Changes to the state of the whole process that last only as long as a block."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def with_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Afterwards the environment is as it was, whatever a library has set during the block."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def importing_from(folders: Iterable[Path]) -> Iterator[None]:
    before = sys.path
    sys.path = [*before, *map(str, folders)]
    try:
        yield
    finally:
        sys.path = before
