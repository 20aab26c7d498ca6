import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fuzzycore

ENTRY = """
from fuzzycore.compilation import entry
from fuzzycore.part import factor

@entry
def scaled(x):
    return factor() * x
"""
PART = "from fuzzycore.compilation import compiled\n@compiled\ndef factor():\n    return {}\n"
CALL = "from fuzzycore.whole import scaled; print(scaled(5), len(scaled.stats.cache_hits))"


@pytest.fixture
def called(tmp_path):
    """Gives the result of a fresh process, and whether it found its code in the cache."""
    package = tmp_path / "fuzzycore"
    source, no_caches = (
        Path(fuzzycore.__file__).with_name("compilation"),
        shutil.ignore_patterns("__pycache__"),
    )
    shutil.copytree(source, package / "compilation", ignore=no_caches)
    shutil.copy(source.with_name("cpus.py"), package)
    (package / "__init__.py").touch()
    (package / "whole.py").write_text(ENTRY)

    def call(factor, *wrapper, **environment):
        (package / "part.py").write_text(PART.format(factor))
        here = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""} | environment
        return subprocess.check_output(
            [*wrapper, sys.executable, "-Bc", CALL], cwd=tmp_path, env=here, text=True
        ).split()

    return call


def test_cached_code_is_used_until_a_file_that_it_calls_changes(called):
    assert [called(2), called(2), called(3)] == [["10", "0"], ["10", "1"], ["15", "0"]]


def test_a_cache_that_names_a_class_which_is_gone_is_compiled_anew(called, tmp_path):
    called(2)
    (index,) = tmp_path.glob("fuzzycore/__pycache__/*.nbi")
    index.write_bytes(index.read_bytes().replace(b"Integer", b"Renamed"))
    assert [called(2), called(2)] == [["10", "0"], ["10", "1"]]


@pytest.mark.services
def test_code_runs_where_neither_the_package_nor_home_can_be_written_to(called, tmp_path):
    """A file in the place of a folder stops root too, which permissions would not."""
    (blocked := tmp_path / "fuzzycore/__pycache__").touch()
    places = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "TMPDIR": str(tmp_path)}
    assert [called(2, **places), called(2, **places)] == [["10", "0"], ["10", "1"]]
    # Others could have put code into a folder that is not private, so it is not read.
    (tmp_path / f"fuzzy-islands-{os.getuid()}").chmod(0o777)
    assert called(2, **places) == ["10", "0"]


@pytest.mark.services
def test_a_read_only_package_gives_its_compiled_code_and_home_takes_new_code(called, tmp_path):
    """As in the image, whose root is read-only and whose home is an empty folder."""
    read_only = ("unshare", "--mount", "sh", "-c", 'mount --bind -o ro fuzzycore fuzzycore && exec "$@"', "-")
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    assert [called(2), called(2, *read_only, **home)] == [["10", "0"], ["10", "1"]]
    assert [called(3, *read_only, **home), called(3, *read_only, **home)] == [["15", "0"], ["15", "1"]]
    assert any(tmp_path.glob("home/**/*.nbc"))
