"""A Ray head with the Jobs API and two nodes of one CPU, on loopback. Run as a script, it is that cluster."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from running_support import MISHAPS, free_port


class RayCluster:
    """`environment` is what a client needs. The cluster itself also gets `settings`."""

    def __init__(self, process, home, environment, metrics_port):
        self.process, self.home, self.environment = process, home, environment
        self.metrics = f"127.0.0.1:{metrics_port}"
        self.address, self.url = self._answer()

    def add_node(self):
        self._ask("add")

    def kill_node(self, number=0):
        self._ask(f"kill {number}")

    def actors(self):
        return self.processes("ray::Worker")

    def processes(self, words):
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [process] * (words in " ".join(process.cmdline()))
        return found

    def _ask(self, command):
        print(command, file=self.process.stdin, flush=True)
        self._answer()

    def _answer(self):
        for line in self.process.stdout:
            if line.startswith("answer "):
                return json.loads(line.removeprefix("answer "))
        raise RuntimeError("The test cluster has died.")


@contextmanager
def ray_cluster(settings):
    with tempfile.TemporaryDirectory(prefix="ray") as home:
        # Given this file, the head does not ask the clouds' metadata services who it is.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
        environment = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(16)}
        own = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            # At Ray's low priority, workers would starve on a busy machine.
            "RAY_worker_niceness": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            # A head sends one report even with reports switched off.
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "ISLANDS_METRICS_PORT": str(port := free_port()),
        }
        script = (
            f"import sys; sys.path += {[str(MISHAPS.parent), str(Path(__file__).parent)]}; import ray_cluster"
        )
        process = psutil.Popen(
            [sys.executable, "-c", f"{script}; ray_cluster.serve()"],
            env=os.environ | environment | own | settings,
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            yield RayCluster(process, Path(home), environment, port)
        finally:
            family = [process, *process.children(recursive=True)]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.communicate()
            psutil.wait_procs(family, timeout=3)


def serve():
    from ray.cluster_utils import Cluster

    small = {"object_store_memory": 100 * 2**20}
    # A dead node is noticed sooner than by default.
    checks = {"health_check_period_ms": 1000}
    head = {"num_cpus": 0, "include_dashboard": True, "dashboard_host": "127.0.0.1", "_system_config": checks}
    ports = {"dashboard_port": free_port(), "dashboard_agent_listen_port": free_port()}
    cluster = Cluster(initialize_head=True, head_node_args=head | small | ports)

    def add():
        return cluster.add_node(num_cpus=1, dashboard_agent_listen_port=0, **small)

    nodes = [add(), add()]
    print("answer", json.dumps([cluster.address, f"http://127.0.0.1:{ports['dashboard_port']}"]), flush=True)
    for line in sys.stdin:
        if line.startswith("add"):
            nodes.append(add())
        else:
            cluster.remove_node(nodes.pop(int(line.split()[1])), allow_graceful=False)
        print("answer null", flush=True)
