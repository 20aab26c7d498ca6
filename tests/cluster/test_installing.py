"""Installs outside the checkout. These tests need a package index."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

pytestmark = pytest.mark.services

ROOT = Path(__file__).parents[2]
CLEAN = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}


def run_the_main_job(venv, table, folder):
    """Returns what `fit` said on stderr."""

    def islands(*arguments):
        done = subprocess.run(
            [venv / "bin/islands", *arguments], env=CLEAN, cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    fitted = islands("fit", table, "--target", "y", "--out", "run", "--workers", "2")
    assert "<- pick" in islands("show", "run").stdout
    assert islands("predict", "run", table).stdout.count("\n") == 301
    return fitted.stderr


def copy_context(destination):
    """What the Dockerfile's ignore file lets through."""
    for pattern in re.findall(r"^!(.*)", (ROOT / "deploy/Dockerfile.dockerignore").read_text(), re.M):
        for path in ROOT.glob(pattern):
            (copy := destination / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.copytree(path, copy, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(path, copy)


def test_the_dockerfiles_steps_build_a_wheel_that_runs_the_main_job(small_table, tmp_path):
    dockerfile = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", " ")
    as_user = dockerfile.partition("\nUSER 1000\n")[2]
    environment = CLEAN | {"PATH": f"{tmp_path}/venv/bin:{Path(sys.executable).parent}:{os.defpath}"}
    environment["PIP_COMPILE"] = "false"  # Bytecode changes nothing here, and takes long to make.
    for instruction, rest in re.findall(r"^(COPY|RUN) (.*)", as_user, re.M):
        if instruction == "COPY":
            copy_context(tmp_path / rest.split()[-1])
        else:
            subprocess.run(rest, shell=True, check=True, cwd=tmp_path, env=environment)
    frozen = [tmp_path / "venv/bin/pip", "freeze", "--exclude", "fuzzy-islands"]
    installed = set(subprocess.check_output(frozen, env=CLEAN, text=True).split())
    unpinned = installed - set((ROOT / "deploy/constraints.txt").read_text().split())
    assert not unpinned, f"Add these to deploy/constraints.txt: {' '.join(sorted(unpinned))}"
    stores = "import fsspec; [fsspec.get_filesystem_class(scheme) for scheme in ('s3', 'gs', 'az')]"
    subprocess.run([tmp_path / "venv/bin/python", "-c", stores], env=CLEAN, check=True)
    assert "Compiling" not in run_the_main_job(tmp_path / "venv", small_table, tmp_path)


def test_an_install_from_a_git_url_runs_the_main_job(small_table, tmp_path):
    """It borrows this environment's libraries. The Dockerfile's test shows that the declared ones are enough."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    install = [tmp_path / "venv/bin/pip", "install", "--quiet", "--no-deps", f"git+{ROOT.as_uri()}"]
    subprocess.run(install, check=True, cwd=tmp_path, env=CLEAN)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert "Compiling" in run_the_main_job(tmp_path / "venv", small_table, tmp_path)
