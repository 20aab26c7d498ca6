import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from types import SimpleNamespace

import pytest


@pytest.fixture
def islands(monkeypatch, tmp_path):
    """Runs the command in this process, in a scratch folder."""
    import logging

    from islands.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["islands", *map(str, arguments)])
        for package in ("fuzzycore", "islands"):
            monkeypatch.setattr(logging.getLogger(package), "handlers", [])
        with (tmp_path / "stdout").open("w") as out, redirect_stdout(out), redirect_stderr(StringIO()) as err:
            try:
                main()
            except SystemExit as end:
                code = end.code
        refusal = code if isinstance(code, str) else None
        output = (tmp_path / "stdout").read_text()
        return SimpleNamespace(
            code=1 if refusal else code or 0, refusal=refusal, out=output, err=err.getvalue()
        )

    return run
