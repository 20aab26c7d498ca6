import os
import re
import secrets
import subprocess
import sys
import tarfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from urllib.request import urlopen

import fsspec
import polars as pl
import pytest
import yaml
from running_support import free_port, until

from islands import RunFolder

pytestmark = pytest.mark.services

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("ISLANDS_SHARED", ROOT.parent / "shared"))
OVERLAYS = sorted(path.name for path in (ROOT / "k8s/overlays").iterdir())
DRY_RUN = ("apply", "--server-side", "--dry-run=server", "--validate=strict", "-f", "-")


def built(overlay):
    text = subprocess.check_output(["kustomize", "build", ROOT / "k8s/overlays" / overlay])
    return list(yaml.safe_load_all(text))


def only(resources, kind, name=None):
    (found,) = (
        each for each in resources if each["kind"] == kind and name in (None, each["metadata"]["name"])
    )
    return found


def cluster_spec(resources):
    (spec,) = (each["spec"] for each in resources if each["kind"] in ("RayCluster", "RayJob"))
    return spec.get("rayClusterSpec", spec)


def pods(resources):
    """As the operator would make them, with its autoscaler in the head."""
    spec = cluster_spec(resources)
    templates = [group["template"] for group in (spec["headGroupSpec"], *spec["workerGroupSpecs"])]
    templates += [each["spec"]["submitterPodTemplate"] for each in resources if each["kind"] == "RayJob"]
    if spec.get("enableInTreeAutoscaling"):
        containers, options = templates[0]["spec"]["containers"], spec["autoscalerOptions"]
        own = {key: options[key] for key in ("resources", "securityContext", "volumeMounts")}
        containers.append({"name": "autoscaler", "image": containers[0]["image"], **own})
    return [
        {"apiVersion": "v1", "kind": "Pod", **template}
        | {"metadata": template["metadata"] | {"name": f"pod-{number}", "namespace": "islands"}}
        for number, template in enumerate(templates)
    ]


@pytest.fixture(scope="module")
def kubectl(start, tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex(16)
    etcd, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "key", "2048"], check=True)
    client = [
        "kubectl",
        f"--server=https://127.0.0.1:{port}",
        f"--token={token}",
        f"--kubeconfig={os.devnull}",
    ]
    client += [f"--certificate-authority={folder}/apiserver.crt", f"--cache-dir={folder}/cache"]

    def run(*arguments, resources=()):
        text = yaml.safe_dump_all(resources)
        return subprocess.run([*client, *arguments], input=text, capture_output=True, text=True)

    urls = [f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}"]
    start(["etcd", f"--data-dir={folder}/etcd", *urls], lambda: True)
    options = {
        "etcd-servers": etcd,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "cert-dir": folder,
        "service-cluster-ip-range": "10.0.0.0/24",
        "service-account-key-file": folder / "key",
        "service-account-signing-key-file": folder / "key",
        "service-account-issuer": "https://127.0.0.1",
        "token-auth-file": folder / "tokens",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    start(["kube-apiserver", *flags], lambda: run("get", "--raw=/readyz").stdout == "ok")
    (definitions,) = SHARED.glob("kuberay/crds-*.tar.xz")
    with tarfile.open(definitions) as archive:
        archive.extractall(folder, filter="data")
    for arguments in (
        *(
            ("apply", "--server-side", "-f", folder / f"bases/ray.io_{kind}.yaml")
            for kind in ("rayclusters", "rayjobs")
        ),
        ("apply", "--server-side", "-f", ROOT / "k8s/base/namespace.yaml"),
        ("create", "serviceaccount", "default", "--namespace=islands"),
    ):
        done = run(*arguments)
        assert done.returncode == 0, done.stderr
    until(lambda: run("get", "rayclusters,rayjobs").returncode == 0)
    return run


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_the_api_server_accepts_the_overlay_and_its_pods(kubectl, overlay):
    # The Prometheus operator's definitions are not at hand.
    known = [each for each in built(overlay) if each["kind"] != "PodMonitor"]
    done = kubectl(*DRY_RUN, resources=known + pods(built(overlay)))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_api_server_would_notice_a_mistake(kubectl):
    misspelt, privileged = only(built("cluster"), "RayCluster"), pods(built("cluster"))[0]
    misspelt["spec"]["authOption"] = {}
    del privileged["spec"]["containers"][-1]["securityContext"]
    assert "authOption" in kubectl(*DRY_RUN, resources=[misspelt]).stderr
    assert "violates PodSecurity" in kubectl(*DRY_RUN, resources=[privileged]).stderr


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_what_the_api_server_cannot_see(overlay):
    resources = built(overlay)
    spec, templates = cluster_spec(resources), pods(built(overlay))
    assert spec["authOptions"] == {"mode": "token"}
    assert f"ray=={spec['rayVersion']}" in (ROOT / "deploy/constraints.txt").read_text().split()
    assert all(
        group["minReplicas"] <= group["replicas"] <= group["maxReplicas"]
        for group in spec["workerGroupSpecs"]
    )
    containers = [container for pod in templates for container in pod["spec"]["containers"]]
    assert {each["image"] for each in containers} == {
        f"registry.example.com/fuzzy-islands:{version('fuzzy-islands')}"
    }
    assert all(each["resources"]["requests"].keys() == {"cpu", "memory"} for each in containers)
    for container in containers:
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert "/tmp" in [mount["mountPath"] for mount in container["volumeMounts"]]
    # The operator's Services select by its own values of these labels.
    operators = {"app.kubernetes.io/name", "app.kubernetes.io/created-by"}
    assert not any(operators & pod["metadata"]["labels"].keys() for pod in templates)

    policy, monitor = only(resources, "NetworkPolicy")["spec"], only(resources, "PodMonitor")["spec"]

    def chosen(selector):
        return [
            pod for pod in templates if selector["matchLabels"].items() <= pod["metadata"]["labels"].items()
        ]

    assert (
        chosen(policy["podSelector"]) == chosen(policy["ingress"][0]["from"][0]["podSelector"]) == templates
    )
    (head,) = chosen(monitor["selector"])
    ports = {port["name"]: port["containerPort"] for port in head["spec"]["containers"][0]["ports"]}
    from islands.service.metrics.cluster import PORT

    assert (
        ports[monitor["podMetricsEndpoints"][0]["port"]] == policy["ingress"][-1]["ports"][0]["port"] == PORT
    )
    assert only(resources, "ConfigMap", "islands")["data"]["ISLANDS_METRICS_HOST"] == "0.0.0.0"


@pytest.fixture
def rayjob(ray, small_table, tmp_path):
    """Runs the RayJob's entrypoint on the test cluster, with any other job file, folder and environment."""
    resources = built("job")
    spec, mounts = (
        only(resources, "RayJob")["spec"],
        pods(resources)[0]["spec"]["containers"][0]["volumeMounts"],
    )
    (mount,) = (each for each in mounts if each["name"] == "job")
    options = tomllib.loads(job_file())
    with fsspec.open(options["table"], "wb") as table:
        table.write(pl.read_csv(small_table).rename({"y": options["target"]}).write_csv().encode())

    def run(job, out=None, **changes):
        (tmp_path / "job.toml").write_text(job)
        environment = yaml.safe_load(spec["runtimeEnvYAML"])
        assert changes.keys() <= environment["env_vars"].keys()
        environment["env_vars"] |= changes
        (tmp_path / "environment.yaml").write_text(yaml.safe_dump(environment))
        words = spec["entrypoint"].replace(mount["mountPath"], str(tmp_path)).split()
        at = words.index("--out") + 1
        words[at] = out or words[at]
        submit = [Path(sys.executable).with_name("ray"), "job", "submit", "--address", ray.url]
        submit += ["--runtime-env", tmp_path / "environment.yaml", "--", *words]
        return subprocess.run(submit, capture_output=True, text=True, timeout=240), RunFolder(words[at])

    return run


def job_file():
    return only(built("job"), "ConfigMap", "islands-job")["data"]["job.toml"]


def test_the_rayjobs_own_entrypoint_runs_and_a_retry_succeeds(rayjob):
    done, folder = rayjob(job_file())
    assert (done.returncode, "<- pick" in done.stdout) == (0, True)
    assert len(folder.metrics()["epochs"]) == tomllib.loads(job_file())["epochs"]
    done, _ = rayjob(job_file())
    assert (done.returncode, "The run ended at epoch" in done.stdout) == (0, True)


def test_the_rayjob_leaves_time_to_write_its_front_and_to_be_scraped():
    resources = built("job")
    spec, (scraping,) = (
        only(resources, "RayJob")["spec"],
        only(resources, "PodMonitor")["spec"]["podMetricsEndpoints"],
    )
    seconds = {name: int(text) for name, text in yaml.safe_load(spec["runtimeEnvYAML"])["env_vars"].items()}
    assert spec["backoffLimit"] and spec["shutdownAfterJobFinishes"]
    searched = spec["preRunningDeadlineSeconds"] + seconds["ISLANDS_DEADLINE_SECONDS"]
    assert searched + 600 <= spec["activeDeadlineSeconds"]
    waits = seconds["ISLANDS_SCRAPE_WAIT_SECONDS"], spec["ttlSecondsAfterFinished"]
    assert min(waits) > 2 * int(scraping["interval"].removesuffix("s"))


def test_a_rayjob_that_reaches_its_deadline_succeeds_with_a_front(rayjob):
    endless = job_file().replace("epochs = 20", "epochs = 1000000")
    done, folder = rayjob(endless, "s3://islands/runs/endless", ISLANDS_DEADLINE_SECONDS="10")
    assert (done.returncode, "The deadline has come" in done.stdout) == (0, True)
    assert folder.model().n_rules


@pytest.mark.parametrize(("name", "job"), [("unparsed", "target = "), ("misspelt", "epoch = 3")])
def test_a_refused_rayjob_shows_as_failed_while_it_still_runs(name, job, rayjob, ray):
    def has_failed():
        with suppress(OSError):  # The port opens with the cluster's first job.
            text = urlopen(f"http://{ray.metrics}/metrics").read().decode()
            return re.search(rf'islands_run_state{{run="{name}-\w+",state="failed"}} 1', text)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(rayjob, job, f"s3://islands/runs/{name}", ISLANDS_SCRAPE_WAIT_SECONDS="8")
        until(has_failed)
        time.sleep(4)
        assert ray.processes(f"s3://islands/runs/{name}")
        assert running.result()[0].returncode == 1
