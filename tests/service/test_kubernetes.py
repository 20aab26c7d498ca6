import os
import secrets
import subprocess
import sys
import tarfile
import tomllib
from importlib.metadata import version
from pathlib import Path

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
        own = {key: options[key] for key in ("resources", "securityContext")}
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
    from islands.runtimes.ray.registry import PORT

    assert (
        ports[monitor["podMetricsEndpoints"][0]["port"]] == policy["ingress"][-1]["ports"][0]["port"] == PORT
    )
    assert only(resources, "ConfigMap", "islands")["data"]["ISLANDS_METRICS_HOST"] == "0.0.0.0"


def test_the_rayjobs_own_entrypoint_runs_and_a_retry_succeeds(ray, small_table, tmp_path):
    resources = built("job")
    spec, job = (
        only(resources, "RayJob")["spec"],
        only(resources, "ConfigMap", "islands-job")["data"]["job.toml"],
    )
    assert all(spec[key] for key in ("backoffLimit", "activeDeadlineSeconds", "shutdownAfterJobFinishes"))
    options, (mount,) = tomllib.loads(job), pods(resources)[0]["spec"]["containers"][0]["volumeMounts"]
    with fsspec.open(options["table"], "wb") as table:
        table.write(pl.read_csv(small_table).rename({"y": options["target"]}).write_csv().encode())
    (tmp_path / "job.toml").write_text(job)
    (tmp_path / "environment.yaml").write_text(spec["runtimeEnvYAML"])
    words = spec["entrypoint"].replace(mount["mountPath"], str(tmp_path)).split()
    submit = [Path(sys.executable).with_name("ray"), "job", "submit", "--address", ray.url]
    submit += ["--runtime-env", tmp_path / "environment.yaml", "--", *words]
    assert "<- pick" in subprocess.check_output(submit, text=True, timeout=240)
    assert len(RunFolder(words[words.index("--out") + 1]).metrics()["epochs"]) == options["epochs"]
    assert "The run ended at epoch" in subprocess.check_output(submit, text=True, timeout=240)
