"""A command's output arrives whole or the command fails, and it never takes the place of a run's file or an input."""

import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from running_support import ISLANDS, everything
from typer.testing import CliRunner

from fuzzycore import InputError
from islands import run_job
from islands.cli import app

RELEASED = Path(__file__).parents[1] / "released/0.1.0"
MODEL = RELEASED / "models/additive.json"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def room_for_100_bytes():
    """A write is cut short at the limit, and the next one fails, as on a disk that fills up."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize(
    ("words", "unbuffered"),
    [
        (["predict", MODEL, RELEASED / "new/clinic.csv"], "1"),
        pytest.param(["export", MODEL, "--format", "sql"], "1", marks=pytest.mark.services),
        pytest.param(["show", MODEL], "1", marks=pytest.mark.services),
        pytest.param(["show", MODEL], "", marks=pytest.mark.services),
    ],
    ids=["predict", "export", "show", "buffered"],
)
def test_output_that_is_cut_short_fails_the_command(words, unbuffered, tmp_path):
    with (tmp_path / "out").open("w") as out:
        done = subprocess.run(
            [*ISLANDS, *words],
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=room_for_100_bytes,
        )
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "Error: stdout: File too large.")
    assert "Traceback" not in done.stderr


@pytest.mark.services
def test_a_closed_stdout_is_an_error_and_a_reader_that_has_left_is_a_quiet_one():
    show = [*ISLANDS, "show", MODEL]
    closed = subprocess.run(show, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: os.close(1))
    assert (closed.returncode, closed.stderr) == (1, "Error: stdout: Bad file descriptor.\n")
    reading, writing = os.pipe()
    os.close(reading)
    left = subprocess.run(show, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (left.returncode, left.stderr) == (1, "")


@pytest.mark.parametrize(
    "words", [["export", MODEL, "--format", "sql"], ["report", MODEL]], ids=["export", "report"]
)
def test_a_file_is_replaced_whole_or_not_at_all(words, tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (out := tmp_path / "out.html").write_text("earlier")
    out.chmod(0o600)
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space left.*out\.html'"):
        patch.setattr(os, "fsync", no_space)
        command(*words, "--out", out)
    assert everything(tmp_path) == {out: b"earlier"}
    (link := tmp_path / "link.html").symlink_to(out)
    command(*words, "--out", link)
    assert "age" in out.read_text()
    assert (link.is_symlink(), out.stat().st_mode & 0o777) == (True, 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    command("export", MODEL, "--format", "sql", "--out", pipe)
    assert b"SELECT" in os.read(reader, 1 << 16)
    os.close(reader)


def test_out_never_names_a_file_of_a_run_or_an_input(job, parts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    run_job(job(table=shutil.copy(parts, "table.csv"), epochs=1), "run")
    shutil.copytree(RELEASED / "runs/control", "control")
    shutil.copy(MODEL, "saved.json")
    shutil.copy(parts, "rows.html")
    Path("link.html").symlink_to("run/model.json")
    Path("own_format.py").write_text("def write(model):\n    return str(model)\n")
    before = everything(tmp_path)
    kept = ("model.json", "front.csv", "job.json", "metrics.json", "pick.json", "models/0.json", ".lock")
    for out in (
        *(f"run/{name}" for name in (*kept, "checkpoints/00000001.msgpack", "models/../model.json")),
        *("link.html", "control/model.json", "control/loop.json", "table.csv"),
    ):
        with pytest.raises(InputError, match="Give --out another name"):
            command("export", "run", "--format", "python", "--out", out)
    for line in (
        "export saved.json --format python --out saved.json",
        "export run --format own_format:write --out own_format.py",
        "report run --out link.html",
        "report run --table rows.html --out rows.html",
    ):
        with pytest.raises(InputError, match="Give --out another name"):
            command(*line.split())
    assert everything(tmp_path) == before
    assert command("export", "run", "--format", "python", "--out", "run/model.py").exit_code == 0
