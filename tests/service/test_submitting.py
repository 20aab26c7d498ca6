import json
import zipfile

import pytest
from running_support import free_port

from fuzzycore import InputError
from islands import Cluster
from islands.service.cluster.failures import cause_of_failure
from islands.service.cluster.fetching import store_run
from islands.service.cluster.upload import REQUEST, pack


def test_a_job_is_checked_before_it_is_sent_and_every_problem_is_listed(parts):
    options = {"table": str(parts), "target": "yy", "epoch": 3, "topology": "star", "algorithms": ["no:Such"]}
    with pytest.raises(InputError, match="There are 4 problems") as refusal:
        Cluster(f"127.0.0.1:{free_port()}").submit(options)
    for word in ("Did you mean 'epochs'", "topology", "no:Such", "'yy'"):
        assert word in str(refusal.value)


def test_an_unreachable_cluster_is_named():
    port = free_port()
    with pytest.raises(InputError, match=f"^Cannot reach Ray at 127.0.0.1:{port}: Connection refused.$"):
        Cluster(f"http://127.0.0.1:{port}").jobs()


def test_a_parcel_holds_the_table_and_the_named_code_and_nothing_else(job, tmp_path):
    for name in ("mine.py", "extra.txt", ".env"):
        (tmp_path / name).write_text("")
    named = job(algorithms=["mine:Algorithm", "installed:Algorithm"])
    pack(tmp_path / "job.zip", named, {}, [tmp_path], [tmp_path / "extra.txt"])
    with zipfile.ZipFile(tmp_path / "job.zip") as parcel:
        table = json.loads(parcel.read(REQUEST))["copies"]["table"]
        assert set(parcel.namelist()) == {table, "mine.py", "extra.txt", REQUEST}


def test_a_fetched_file_cannot_land_outside_the_folder(tmp_path):
    with pytest.raises(InputError, match="outside"):
        store_run({"../escaped": b"", "front.csv": b""}, tmp_path / "run", overwrite=False)
    assert not any(tmp_path.iterdir())


EXITED = "Job entrypoint command failed with exit code {}, last available logs (truncated to 20,000 chars):\n"
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\n    ^^^\n'


@pytest.mark.parametrize(
    ("code", "log", "cause"),
    [
        (-9, "Error: a line of the user's\nepoch 3", "Its driver was killed by SIGKILL. Most often"),
        (139, "epoch 3", "Its driver was killed by SIGSEGV."),
        (1, "epoch 1\nError: There are 2 problems:\n- one\n- two\n", "There are 2 problems: - one - two"),
        (
            1,
            f"epoch 1\n{TRACEBACK}MemoryError: no\nroom\n",
            "Its driver exited with status 1. MemoryError: no room",
        ),
        (127, "sh: python: not found\n", "Its driver exited with status 127. sh: python: not found"),
        (None, "The supervisor died:\nits node was lost.", "The supervisor died: its node was lost."),
    ],
)
def test_a_failure_is_told_by_its_cause(code, log, cause):
    assert cause_of_failure(log if code is None else EXITED.format(code) + log, code).startswith(cause)
