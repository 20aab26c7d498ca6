import pytest
from typer.testing import CliRunner

from islands.cli import app


@pytest.fixture(scope="session")
def command():
    def invoke(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    return invoke


@pytest.fixture(scope="session")
def motor_run(command, tmp_path_factory):
    out = tmp_path_factory.mktemp("motor") / "run"
    job = out.with_name("job.toml")
    job.write_text('plant = "dc-motor"\ngenerations = 4')
    command("control", job, "--out", out, "--epochs", 2, "--workers", 1, "--limit", "error=1")
    return out
