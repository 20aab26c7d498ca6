import subprocess
import sys

pytest_plugins = [
    f"{name}_fixtures" for name in ("browser", "command", "control", "mining", "model", "run", "table")
]

FIRST_FIT = (
    "from islands import FuzzyRegressor as R; R(epochs=1, n_jobs=1).fit([[at] for at in range(9)], range(9))"
)


def pytest_xdist_setupnodes():
    """Compile the kernels once, on both cores. Otherwise each worker would compile the same ones."""
    subprocess.run([sys.executable, "-c", FIRST_FIT], check=True, capture_output=True)
