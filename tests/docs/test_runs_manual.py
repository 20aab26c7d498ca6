import shutil

import pytest
from running_support import examples, islands, results


@pytest.mark.services
def test_the_examples_run_and_agree(parts, tmp_path, monkeypatch):
    shutil.copy(parts, tmp_path / "table.csv")
    monkeypatch.chdir(tmp_path)
    for line in examples("runs.md", "sh")[0].splitlines():
        done = islands(*line.split()[1:])
        assert done.returncode == 0, done.stderr
    exec(examples("runs.md", "python")[0], {})
    assert results("run") == results("python-run")
