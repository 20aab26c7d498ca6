"""Calling a simulator under a time limit. Only a process can be stopped in the midst of compiled code."""

import multiprocessing
import os
import signal
import warnings
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from fuzzycore.tasks.simulated import SimulatorError

_GRACE_SECONDS = 2  # after the limit, when the child ends itself in case its parent is gone


class TimeLimited:
    """A function that runs in a child process, which is killed when a call takes too long.

    The child is a fork, so it starts at once and has all that was compiled. It serves calls until one is too slow.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._child: tuple[Connection, Callable[[], Any]] | None = None

    def __call__(self, seconds: float | None, *arguments: Any) -> Any:
        """With no limit, the function is called in this process."""
        if seconds is None:
            return self._function(*arguments)
        connection, kill = self._child or self._fork()
        self._child = None
        try:
            connection.send((seconds, arguments))
            if not connection.poll(seconds):
                raise SimulatorError(f"The simulator ran past the timeout, after {seconds:g} s.")
            result, raised = connection.recv()
        except BaseException as error:
            kill()
            if isinstance(error, EOFError | OSError):
                raise SimulatorError("The simulator crashed its process.") from None
            raise
        self._child = connection, kill
        if raised:
            raise raised
        return result

    def __reduce__(self) -> tuple:
        return TimeLimited, (self._function,)

    def _fork(self) -> tuple[Connection, Callable[[], Any]]:
        ours, theirs = multiprocessing.Pipe()
        # Python warns of a fork beside other threads. Those of the search hold no lock that a simulator needs.
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if not child:
            try:
                ours.close()
                _serve(self._function, theirs)
            finally:
                os._exit(0)
        theirs.close()
        with suppress(OSError):  # The child has done so already.
            os.setpgid(child, child)
        return ours, weakref.finalize(self, _kill, child, os.getpid())


def _serve(function: Callable[..., Any], connection: Connection) -> None:
    """The child leads a process group, so that any program that the simulator started is killed with it."""
    os.setpgid(0, 0)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    while True:
        seconds, arguments = connection.recv()
        signal.setitimer(signal.ITIMER_REAL, seconds + _GRACE_SECONDS)
        try:
            answer: tuple = function(*arguments), None
        except Exception as error:
            answer = None, error
        signal.setitimer(signal.ITIMER_REAL, 0)
        connection.send(answer)


def _kill(child: int, parent: int) -> None:
    if os.getpid() == parent:  # A later child inherits this finaliser.
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)
            os.waitpid(child, 0)
