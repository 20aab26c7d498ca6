import sys
from dataclasses import dataclass
from typing import NamedTuple

import msgpack
import numpy as np
import pygmo
import pytest
import zstandard
from running_support import results

from fuzzycore import InputError
from fuzzycore.decision.front import Front
from fuzzycore.tasks.task import Members
from islands import RunFolder, run_job
from islands.service.runs.opening import open_model
from islands.service.runs.serialisation import from_plain, to_plain


def test_a_run_is_replaced_only_when_asked(job, undisturbed, tmp_path):
    run_job(job(seed=1, epochs=5), tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before = results(tmp_path)
    with pytest.raises(InputError, match="holds another run, which differs in seed"):
        run_job(job(), tmp_path)
    with pytest.raises(InputError, match="holds another run"):
        run_job(job(seed=1, epochs=5), tmp_path)
    with pytest.raises(InputError, match="nope"):
        run_job(job(target="nope"), tmp_path, overwrite=True)
    assert results(tmp_path) == before
    run_job(job(), tmp_path, overwrite=True)
    assert results(tmp_path) == undisturbed
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["thesis.txt", "job.json", "a/b/c/deep.txt", "checkpoints/network.msgpack"])
def test_other_files_are_never_written_over(job, tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="holds other files"):
        run_job(job(), tmp_path, overwrite=True)
    assert (tmp_path / name).read_text() == "{}"


def test_an_algorithm_that_is_an_object_is_never_stored(job, tmp_path):
    with pytest.raises(InputError, match="Give a function that returns it"):
        run_job(job(algorithms=[pygmo.nsga2()]), tmp_path / "run")


def test_a_refused_job_leaves_no_folder(job, tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        run_job(job(table="absent.csv"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "url", ["s3://me:hunter2@bucket/t.csv", "https://localhost/t.csv?X-Amz-Signature=hunter2"]
)
def test_keys_in_an_address_are_refused_and_not_repeated(job, tmp_path, url):
    with pytest.raises(InputError, match="holds a key") as refusal:
        run_job(job(table=url), tmp_path)
    assert "hunter2" not in str(refusal.value)
    assert not any(tmp_path.iterdir())


def test_reading_a_run_imports_nothing_that_its_job_names(job, tmp_path, monkeypatch):
    run_job(job(epochs=1), tmp_path / "run")
    (tmp_path / "planted.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    folder = RunFolder(tmp_path / "run")
    folder.write_job(job(algorithms=["planted:algorithm"]), {})
    assert folder.job().algorithms == folder.given_job().algorithms == ("planted:algorithm",)
    assert open_model(folder.location, None) == folder.write_pick(folder.front().pick)[folder.front().pick]
    assert "planted" not in sys.modules


def test_results_need_not_be_models(tmp_path):
    rows = ({"rule": 'if "a", then\nb', "lift": 1.5}, {"rule": "größe", "lift": 2})
    folder = RunFolder(tmp_path)
    folder.write_results(Front((object(), object()), rows, 1, files={"baselines.csv": "x\n"}), {})
    assert (folder.front().rows, folder.front().pick) == (rows, 1)
    assert (tmp_path / "baselines.csv").read_text() == "x\n"
    with pytest.raises(InputError, match="holds no models"):
        open_model(folder.location, None)
    folder.write_results(Front((), (), 0, ("rule", "lift")), {})
    assert (tmp_path / "front.csv").read_text() == "model,rule,lift,pick\n"
    assert str(folder.front()).split() == ["model", "rule", "lift"]
    assert not (tmp_path / "baselines.csv").exists()


class Inner(NamedTuple):
    pair: tuple[int, str]
    members: Members | None


@dataclass
class Outer:
    inner: list[Inner]
    counts: dict[int, tuple[float, ...]]
    packed: bytes | None


def test_records_come_back_by_their_hints():
    members = Members(np.arange(6.0).reshape(2, 3).T, np.empty((0, 2), np.float32))
    inner = [Inner((np.int64(1), "a"), None), Inner((2, "b"), members)]
    stored = msgpack.unpackb(msgpack.packb(to_plain(Outer(inner, {3: (np.inf, 0.1)}, b"\0"))))
    back = from_plain(Outer, stored)
    assert (back.inner[0], back.counts, back.packed) == (inner[0], {3: (np.inf, 0.1)}, b"\0")
    for found, given in zip(back.inner[1].members, members, strict=True):
        np.testing.assert_array_equal(found, given, strict=True)
    with pytest.raises(TypeError, match="other fields"):
        from_plain(Outer, stored | {"more": 1})
    with pytest.raises(ValueError, match="OBJECT"):
        from_plain(np.ndarray, ["|O", [1], zstandard.compress(bytes(8))])
