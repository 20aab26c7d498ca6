"""Real servers on loopback. Their programs must be on PATH, where .ci/run puts them."""

import json
import secrets
import subprocess
from contextlib import ExitStack

import fsspec
import pytest
from ray_cluster import ray_cluster
from running_support import free_port, until, write_table

from islands import Cluster


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    """Starts a server for the rest of the tests, and waits until `ready` neither raises nor gives False."""
    with ExitStack() as stack:

        def started(command, ready):
            path = tmp_path_factory.mktemp(command[0]) / "log"
            log = stack.enter_context(path.open("w"))
            process = stack.enter_context(
                subprocess.Popen(map(str, command), stdout=log, stderr=log, cwd=path.parent)
            )
            stack.callback(process.kill)

            def is_ready():
                assert process.poll() is None, path.read_text()[-3000:]
                try:
                    return ready()
                except Exception:
                    return False

            until(is_ready)

        yield started


@pytest.fixture(scope="session")
def s3(start, tmp_path_factory):
    """The environment that reaches an S3 server with the bucket `islands`. This process has it too."""
    folder, key, secret = tmp_path_factory.mktemp("s3"), secrets.token_hex(10), secrets.token_hex(20)
    identity = {"name": "team", "credentials": [{"accessKey": key, "secretKey": secret}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity | {"actions": ["Admin"]}]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = ports | {
        "ip": "127.0.0.1",
        "dir": folder,
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
    }
    options |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 64, "volume.minFreeSpace": "100MiB"}
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def ready():
        files = fsspec.filesystem("s3")
        files.makedirs("islands", exist_ok=True)
        files.pipe("islands/ready", b"yes")
        return True

    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        start(["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())], ready)
        yield environment


@pytest.fixture(scope="session")
def ray(s3):
    with ray_cluster(s3) as started, pytest.MonkeyPatch.context() as patch:
        for name, value in started.environment.items():
            patch.setenv(name, value)
        yield started


@pytest.fixture(scope="session")
def cluster(ray):
    return Cluster(ray.url)


@pytest.fixture(scope="session")
def small_table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("data") / "parts.csv")
