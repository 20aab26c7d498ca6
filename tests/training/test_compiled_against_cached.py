"""A process that compiles the kernels gives the same bits as one that loads them from the cache."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# With one CPU, no second process compiles a part of the kernels for this one to load.
SEARCHES = """
import hashlib, os
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
from made_tables import searched

for target in ("ill", "grade", "days"):
    coordinator = searched(target)
    genomes, objectives = coordinator.state.archives[0].members
    rows = repr(coordinator.front().rows).encode()
    print(target, len(genomes), hashlib.sha256(genomes.tobytes() + objectives.tobytes() + rows).hexdigest())
"""


@pytest.mark.services
def test_a_run_that_compiles_equals_one_that_loads(tmp_path):
    support = Path(__file__).parents[1] / "support"
    path = os.pathsep.join(filter(None, [str(support), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": path}
    compiling, loading = (
        subprocess.run([sys.executable, "-c", SEARCHES], env=environment, capture_output=True, text=True)
        for _ in range(2)
    )
    assert compiling.returncode == loading.returncode == 0, compiling.stderr + loading.stderr
    assert "Compiling the kernels" in compiling.stderr
    assert "Compiling the kernels" not in loading.stderr
    assert len(compiling.stdout.splitlines()) == 3
    assert compiling.stdout == loading.stdout
