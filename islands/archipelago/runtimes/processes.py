"""Calls of one function in child processes, on any operating system and with no Ray to wait for.

The standard library's pools lose every call when one process crashes, outlive a parent that is killed, and run the
user's script again in each child. Here each child has a pipe of its own, and ends when that pipe closes.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from fuzzycore.naming import name_of, resolve
from islands.errors import WorkerLost

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


class Processes:
    def __init__(self, function: Callable[..., Any], workers: int) -> None:
        self.workers = workers
        self._command = [sys.executable, "-Pc", _PROGRAM, name_of(function), *sys.path]
        self._threads, self._own = ThreadPoolExecutor(workers), threading.local()
        self._children: list[subprocess.Popen] = []
        self._lock, self._is_closed = threading.Lock(), False

    def capacity(self) -> int:
        """How many calls to keep under way. Each worker has one waiting, so it never waits for the caller."""
        return 2 * self.workers

    def submit(self, argument: Any) -> Future:
        """The future raises WorkerLost if the process dies during the call."""
        return self._threads.submit(self._call, argument)

    def close(self) -> None:
        """End the processes at once, with any calls that are under way."""
        with self._lock:
            self._is_closed = True
        for child in self._children:
            child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children:
            _close(child)

    def _call(self, argument: Any) -> Any:
        child = self._own.child = getattr(self._own, "child", None) or self._start()
        assert child.stdin and child.stdout
        try:
            pickle.dump(argument, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._own.child = None
            _close(child)
            status = child.returncode
            ending = (
                f"was killed by {signal.Signals(-status).name}"
                if status < 0
                else f"exited with status {status}"
            )
            raise WorkerLost(f"its process {ending}") from None

    def _start(self) -> subprocess.Popen:
        with self._lock:
            if self._is_closed:
                raise WorkerLost("the pool is closed")
            # In a session of its own, a child does not get the terminal's Ctrl-C. The parent decides what to stop.
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            child = subprocess.Popen(
                self._command, env=os.environ | ONE_THREAD, start_new_session=True, **pipes
            )
            self._children.append(child)
        return child


def _close(child: subprocess.Popen) -> None:
    with suppress(OSError), child:  # Leaving the block closes the pipes, and waits for the process.
        pass
    child.wait()


def serve(function_name: str) -> None:
    """The work of a child: answer each argument on stdin with the function's result on stdout."""
    # What the function itself reads or prints must not get between the questions and the answers.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    arguments = SimpleQueue[Any]()

    def listen() -> None:
        try:
            while True:
                arguments.put(pickle.load(questions))
        finally:
            os._exit(0)

    # Imports make many objects that never become garbage, and collecting among them is slow.
    gc.set_threshold(100_000)
    function = resolve(function_name)
    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            pickle.dump(function(arguments.get()), answers)
            answers.flush()
    except BrokenPipeError:
        os._exit(0)
