"""Compile a function in a second process.

numba compiles on one core. A second process that fills the same cache on disk shortens the wait of the first
run.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import dumps
from typing import Any

from numba import typeof

from fuzzycore.compilation.private_api import is_compiled
from fuzzycore.cpus import usable_cpus

_PROGRAM = """
import pickle, pkgutil, sys
sys.path[:] = sys.argv[2:]
pkgutil.resolve_name(sys.argv[1]).compile(pickle.load(sys.stdin.buffer))
"""


@contextmanager
def compiling_in_background(entry: Any, arguments: tuple) -> Iterator[None]:
    """While the block runs, have another process compile `entry` for the types of `arguments`, unless it is cached.

    If that process fails, the first call of `entry` compiles it in this process and shows the error.
    """
    signature = tuple(map(typeof, arguments))
    if is_compiled(entry, signature) or usable_cpus() == 1:
        yield
        return
    command = [sys.executable, "-Pc", _PROGRAM, f"{entry.__module__}:{entry.__name__}", *sys.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as other:
        assert other.stdin
        other.stdin.write(dumps(signature))
        other.stdin.close()
        try:
            yield
        except BaseException:
            other.kill()
            raise
