"""Other operating systems, and other versions of the libraries whose private parts we use."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fuzzycore import InputError
from islands import RunFolder
from islands.archipelago.runtimes.ray import session
from islands.archipelago.runtimes.stopping import StopRequest

ROOT = Path(__file__).parents[2]
# What Windows lacks. Ray is hidden too, since one process must not need it.
LIKE_WINDOWS = """
import os, signal, sys
import platformdirs  # moocore needs it, and it goes by sys.platform, which is still Linux.
for name in ("fcntl", "resource", "pwd", "grp", "termios", "tty", "pty", "ray"):
    sys.modules[name] = None
for name in ("sched_getaffinity", "getuid", "geteuid", "getgid", "killpg", "setsid", "mkfifo", "nice", "pread"):
    delattr(os, name)
for name in ("SIGKILL", "SIGHUP", "SIGUSR1", "SIGALRM", "SIGPIPE", "pthread_sigmask", "setitimer"):
    delattr(signal, name)
"""
COMMANDS = """
from islands.cli import app
from fuzzycore.data.readers.chunks import in_threads
for command in sys.argv[1:]:
    app(command.split(), standalone_mode=False)
assert list(in_threads(str, 2)) == ["0", "1"]
"""


def test_fitting_predicting_and_run_folders_need_nothing_that_only_linux_has(parts, tmp_path):
    commands = [f"fit {parts} --target y --out run --epochs 1 --folds 1", "resume run --epochs 2"]
    commands += [f"predict run {parts}", "export run --format python --out model.py", "runs"]
    program = [sys.executable, "-c", LIKE_WINDOWS + COMMANDS, *commands]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(RunFolder(tmp_path / "run").metrics()["epochs"]) == 2 and "p(keep)" in done.stdout
    assert not (tmp_path / "run/.lock").exists()


def test_private_parts_of_ray_and_numba_are_named_in_one_file_each():
    private = re.compile(r"unittest|ray\._|numba\.core\.(?!errors)")
    files = [*ROOT.glob("fuzzycore/**/*.py"), *ROOT.glob("islands/**/*.py")]
    assert {file.name for file in files if private.search(file.read_text("utf-8"))} == {"private_api.py"}


def test_a_numba_that_lacks_a_private_part_is_named(monkeypatch):
    from fuzzycore.compilation import private_api

    monkeypatch.delattr("numba.core.codegen.CPUCodeLibrary._optimize_functions")
    with pytest.raises(InputError, match=r"cannot be compiled with numba .*_optimize_functions.* Install"):
        exec(Path(private_api.__file__).read_text("utf-8"), {})


def test_a_ray_that_cannot_be_kept_private_is_not_started(monkeypatch):
    monkeypatch.delattr("ray._private.node.Node.start_api_server")
    monkeypatch.setattr("ray.init", pytest.fail)
    before = dict(os.environ)
    with pytest.raises(InputError, match=r"lacks start_api_server.* --workers 1"), session.session(None, 2):
        pass
    assert os.environ == before


def test_sigterm_as_ray_starts_is_a_request_to_stop(monkeypatch):
    """The stand-in does to the signal what `ray.init` does."""
    starts = []

    def init(*arguments, **options):
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(number))
        starts.append(arguments)
        if len(starts) == 1:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("ray.init", init)
    with (stop := StopRequest()).on(signal.SIGTERM):
        ours = signal.getsignal(signal.SIGTERM)
        with session.session(None, 2):
            assert (stop.signalled, len(starts), signal.getsignal(signal.SIGTERM)) == (True, 2, ours)
