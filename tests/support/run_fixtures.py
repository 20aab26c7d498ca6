import pytest
from running_support import results, write_table

from islands import run_job
from islands.service.job import make_job
from islands.service.runs import checkpoints


@pytest.fixture
def every_epoch_is_worth_a_checkpoint(monkeypatch):
    monkeypatch.setattr(checkpoints, "_SEARCH_TO_WRITE_RATIO", 0)


@pytest.fixture(scope="session")
def parts(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("data") / "parts.csv")


@pytest.fixture(scope="session")
def job(parts):
    """Makes a small job, with any options changed."""
    usual = {"table": str(parts), "target": "y", "folds": 2, "epochs": 4, "workers": 1, "generations": 2}
    return lambda **changes: make_job(usual | changes)


@pytest.fixture(scope="session")
def undisturbed(job, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    run_job(job(), out)
    return results(out)
